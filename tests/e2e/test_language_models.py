"""Signatures, their weights, and the state that goes from one call to the next."""

import itertools
import json
import lzma
import subprocess
import sys

import numpy as np
import pytest

from harness.builder import Model, table
from harness.models import cache_update
from harness.profiles import device, write_profile
from harness.programs import EXAMPLES, offloaded, plan_of, refusal, tacctl
from harness.running import Reference, WholeModel, check_forms, write_forms
from harness.shared import SHARED, needs_shared

CACHE_BYTES = 64 * 4


def language_model(path, cache="kv_cache_0"):
    """Each signature adds to its cache. Only prefill has other work."""
    model = Model()
    for g, key, tokens in [(model.main, "prefill_8", 8), (model.graph("decode"), "decode", 1)]:
        x, state = g.input([tokens]), g.input([64])
        for _ in range(tokens - 1):
            x = g.op("TANH", [x])
        g.returns(g.binary("ADD", state, g.constant(np.ones(64, np.float32))), g.op("ABS", [x]))
        g.export(key)
        signature = model.table.signatureDefs[-1]
        signature.inputs[0].name = "tokens"
        signature.inputs[1].name = signature.outputs[0].name = cache
    return model.save(path)


@pytest.fixture
def chip(tmp_path):
    """The GPU saves 99 us an op, and takes 150 us to launch and 60 us to move a tensor."""
    gpu = device("GPU", ["add", "tanh", "abs"], us_per_mflop=0, launch_us=150, transfer_us=60)
    return ["--profile", write_profile(tmp_path / "chip.textproto", gpu)]


def test_signatures_agree_on_where_the_cache_lives(chip, tmp_path):
    model = language_model(tmp_path / "m.tflite")
    once = plan_of(model, *chip)
    assert once["state"] == {"device": "GPU", "tensors": 1, "bytes": CACHE_BYTES}
    # A launch, the ops, and the transfers of the other input and output only.
    assert once["graphs"][0]["predicted_us"] == 150 + 9 + 2 * 60
    assert all(offloaded(once, graph) for graph in (0, 1))
    assert all("predicted_us" in baseline for baseline in once["baselines"])

    often = plan_of(model, *chip, "--signature-weight", "decode=100")
    assert often["state"]["device"] == "CPU"
    assert not offloaded(often, 1)
    prefill, decode = (signature["predicted_us"] for signature in often["signatures"])
    assert often["predicted_us"] == pytest.approx(prefill + 100 * decode)


def test_other_state_must_be_named(chip, tmp_path):
    model = language_model(tmp_path / "m.tflite", cache="hidden")
    assert "state" not in plan_of(model, *chip)
    assert plan_of(model, *chip, "--state", "hidden")["state"]["device"] == "GPU"
    assert "did you mean 'hidden'" in refusal("partition", model, "--state", "hiden")
    assert "another shape" in refusal("partition", model, "--state", "hidden=out1")


def test_a_pin_keeps_the_state_on_the_host(chip, tmp_path):
    plan = plan_of(language_model(tmp_path / "m.tflite"), *chip, "--pin", "type:add=CPU")
    assert plan["state"]["device"] == "CPU"


def test_a_saved_plan_keeps_its_state_device(chip, tmp_path):
    model, saved = language_model(tmp_path / "m.tflite"), tmp_path / "plan.json"
    tacctl("partition", model, *chip, "--plan", saved)
    applied = plan_of(model, *chip, "--apply", saved)
    for field in ("state", "predicted_us", "graphs"):
        assert applied[field] == json.loads(saved.read_text())[field]


def test_rates_follow_from_each_signatures_time(chip, tmp_path):
    model = language_model(tmp_path / "m.tflite")
    prefill, decode = plan_of(model, *chip)["signatures"]
    assert prefill["tokens_per_second"] == pytest.approx(8e6 / prefill["predicted_us"])
    assert decode["tokens_per_second"] == pytest.approx(1e6 / decode["predicted_us"])
    assert prefill["time_to_first_token_us"] == prefill["predicted_us"] + decode["predicted_us"]
    assert "tokens/s, first token after" in tacctl("explain", model, *chip).stdout


def test_a_signature_counts_the_bodies_that_it_runs(tmp_path):
    model = Model()
    other, branch = model.graph("other"), model.graph("branch")
    branch.returns(branch.op("TANH", [branch.input([1])]))
    g = model.main
    operands = [g.input([1], "BOOL"), g.input([1])]
    options = table("IfOptions", thenSubgraphIndex=branch.index, elseSubgraphIndex=branch.index)
    g.returns(g.op("IF", operands, g.tensor([1]), options))
    other.returns(other.op("ABS", [other.input([1])]))
    g.export("branching")
    other.export("plain")
    plan = plan_of(model.save(tmp_path / "m.tflite"), "--signature-weight", "branching=3")
    branching, plain = (signature["predicted_us"] for signature in plan["signatures"])
    assert branching > plan["graphs"][0]["predicted_us"]
    assert plan["predicted_us"] == pytest.approx(3 * branching + plain)


@pytest.mark.parametrize(
    ("weight", "status", "message"),
    [("decod=2", 1, "did you mean 'decode'"), ("decode=0", 1, "above 0"), ("decode", 2, "KEY=N")],
)
def test_a_bad_weight_is_named(weight, status, message, tmp_path):
    model = language_model(tmp_path / "m.tflite")
    assert message in refusal("partition", model, "--signature-weight", weight, status=status)


def test_every_output_runs_by_the_original_keys(chip, tmp_path):
    model = language_model(tmp_path / "m.tflite")
    check_forms(Reference(model), write_forms(model, tmp_path / "out", *chip))


def test_the_example_runs_a_signature_by_its_key(chip, tmp_path):
    tacctl("partition", language_model(tmp_path / "m.tflite"), *chip, "--split", tmp_path / "out")
    command = [sys.executable, EXAMPLES / "run_manifest.py", tmp_path / "out", "--signature"]
    assert "decode/" in subprocess.check_output([*command, "decode"], text=True)


@needs_shared
def test_the_cache_of_a_converted_model_is_found(tmp_path):
    model = tmp_path / "m.tflite"
    model.write_bytes(lzma.decompress((SHARED / "modern" / "smollm2_dyn8.tflite.xz").read_bytes()))
    plan = plan_of(model, "--profile", "galaxy_s25", "--devices", "CPU")
    assert plan["state"] == {"device": "CPU", "tensors": 60, "bytes": 60 * 3 * 1024 * 64 * 4}
    assert [signature["tokens"] for signature in plan["signatures"]] == [128, 1]


@needs_shared
def test_a_converted_model_keeps_its_cache_on_the_npu(tmp_path):
    model = tmp_path / "m.tflite"
    model.write_bytes(lzma.decompress((SHARED / "modern" / "smollm2_dyn8.tflite.xz").read_bytes()))
    plan = plan_of(model, "--profile", "galaxy_s25")
    assert plan["state"]["device"] == "NPU"
    assert len(plan["graphs"]) == 2
    for graph in plan["graphs"]:
        devices = itertools.groupby(partition["device"] for partition in graph["partitions"])
        assert [name for name, _ in devices] == ["CPU", "NPU"]
        assert sum(partition["device"] == "NPU" for partition in graph["partitions"]) == 1


@pytest.mark.parametrize("axis", [2, 3])
def test_a_rewritten_cache_update_is_exact_at_every_position(axis, tmp_path):
    model, out = cache_update(axis).save(tmp_path / "m.tflite"), tmp_path / "out.tflite"
    flags = ["--profile", "galaxy_s25", "--pin", "type:dynamic_update_slice=NPU"]
    assert plan_of(model, *flags, "-o", out)["rewrites"]
    original, rewritten = WholeModel(model), WholeModel(out)
    rng, key = np.random.default_rng(0), original.entries()[0]
    for start in (-(2**31), -1, 0, 1, 5, 12, 13, 2**31 - 1):
        inputs = {
            name: np.full(4, start, np.int32)
            if detail["dtype"] == np.int32
            else rng.standard_normal(detail["shape"], np.float32)
            for name, detail in original.input_details(key).items()
        }
        np.testing.assert_equal(rewritten.run(key, inputs)[0], original.run(key, inputs)[0])
