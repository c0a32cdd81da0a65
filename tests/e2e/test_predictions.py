"""Ranges, threads, trees and peak memory, on profiles whose numbers can be followed by hand."""

import json
import lzma

import numpy as np
import pytest

from harness.builder import Model
from harness.profiles import device, write_profile
from harness.programs import ENVIRONMENT, EXAMPLES, plan_of, refusal, tacctl
from harness.shared import SHARED, needs_shared


@pytest.fixture
def model(tmp_path):
    """Its tensors have 100, 50, 50 and 50 floats, and its weights 5,000."""
    model = Model()
    g = model.main
    x = g.dense(g.input([1, 100]), g.constant(np.ones([50, 100], np.float32)))
    g.returns(g.op("ABS", [g.op("TANH", [x])]))
    return model.save(tmp_path / "m.tflite")


def host(tmp_path, fields="", rest="", kernel=""):
    path = tmp_path / "host.textproto"
    path.write_text(
        f'devices {{ name: "CPU" kernels {{ fixed_us: 10 {kernel} }} {fields} }} {rest}'
    )
    return ["--profile", path]


@pytest.mark.parametrize(
    ("accuracy", "kernel", "factor"),
    [
        ('subject: "whole float models" range_factor: 1.25', "", 1.25),
        ('subject: "whole float models" p90_error: 0.5', "", 1.5),
        ('subject: "whole float models" range_factor: 1.25', "provenance { estimate: true }", 2),
        ('subject: "whole float transformers" range_factor: 1.25', "", 3),
    ],
)
def test_the_range_follows_what_was_measured(accuracy, kernel, factor, model, tmp_path):
    plan = plan_of(model, *host(tmp_path, "", f'accuracy {{ device: "CPU" {accuracy} }}', kernel))
    assert plan["predicted_low_us"] == pytest.approx(30 / factor)
    assert plan["predicted_high_us"] == pytest.approx(30 * factor)


def test_threads_follow_amdahls_law_up_to_the_cores(model, tmp_path):
    flags = host(tmp_path, "threads { count: 1 cores: 4 serial_share: 0.2 }")
    times = [plan_of(model, *flags, "--threads", n)["predicted_us"] for n in (1, 2, 4, 8)]
    assert times == pytest.approx([30, 18, 12, 12])
    assert "scales over threads" in refusal("partition", model, *host(tmp_path), "--threads", 2)


def test_trees_scale_only_the_classes_that_they_list(model, tmp_path):
    tree = "features: FEATURE_CHANNELS_IN thresholds: {} factors: [2, 5]"
    for threshold, total in [(100, 20 + 10 * 2), (99, 20 + 10 * 5)]:
        fields = (
            f"correction {{ kernels: KERNEL_CLASS_MATMUL trees {{ {tree.format(threshold)} }} }}"
        )
        assert plan_of(model, *host(tmp_path, fields))["predicted_us"] == total
    flags = host(tmp_path, "correction { trees { features: FEATURE_MFLOP factors: 1 } }")
    assert "host.textproto:1: a tree needs a threshold" in refusal("partition", model, *flags)


def test_peak_memory_is_in_the_devices_own_floats(model, tmp_path):
    gpu = device("GPU", ["fully_connected", "tanh"], extra="float_bytes: 2")
    flags = ["--profile", write_profile(tmp_path / "chip.textproto", gpu)]
    on_cpu, on_gpu = plan_of(model, *flags)["memory"]
    assert (on_cpu["weight_bytes"], on_cpu["activation_bytes"]) == (0, 4 * 100)
    assert (on_gpu["weight_bytes"], on_gpu["activation_bytes"]) == (2 * 5000, 2 * 150)

    tacctl("partition", model, *flags, "--gate-memory", "gpu=10300,CPU=1kB")
    for gate, message in [("GPU=10299", "peak memory on GPU"), ("GUP=1GB", "'GUP'")]:
        assert message in refusal("partition", model, *flags, "--gate-memory", gate, status=4)


def test_the_environment_gives_the_profile_unless_a_flag_or_a_plan_does(model, tmp_path):
    def profile(*flags):
        usual = ENVIRONMENT | {"TAC_PROFILE": "galaxy_s25"}
        printed = tacctl("partition", model, "--plan", "-", *flags, env=usual).stdout
        return json.loads(printed)["profile"]

    saved = tmp_path / "plan.json"
    tacctl("partition", model, "--plan", saved)
    assert profile() == "galaxy_s25"
    assert profile("--profile", "pixel3") == "pixel3"
    assert profile("--apply", saved) == "pixel4"


def test_compare_has_a_row_for_each_variant_on_each_chip(model):
    models, chips = [str(model), str(EXAMPLES / "classifier.mlir")], ["pixel4", "galaxy_s25"]
    rows = json.loads(tacctl("compare", *models, "--profiles", ",".join(chips), "--json").stdout)
    assert [(row["profile"], row["model"]) for row in rows] == [
        (c, m) for c in chips for m in models
    ]
    for row in rows:
        assert (
            row["predicted_us"]
            == plan_of(row["model"], "--profile", row["profile"])["predicted_us"]
        )


@needs_shared
def test_dynamic_int8_ranks_ahead_of_float_on_every_cpu(tmp_path):
    paths = [tmp_path / f"{name}.tflite" for name in ("minilm", "minilm_dyn8")]
    for path in paths:
        path.write_bytes(lzma.decompress((SHARED / "modern" / f"{path.name}.xz").read_bytes()))
    rows = json.loads(tacctl("compare", *paths, "--devices", "CPU", "--json").stdout)
    assert len(rows) > 20
    for in_float, dynamic in zip(rows[::2], rows[1::2], strict=True):
        assert dynamic["predicted_us"] < in_float["predicted_us"], dynamic["profile"]
