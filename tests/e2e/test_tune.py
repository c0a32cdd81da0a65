"""`tacctl tune`, its measurements, and `calibrate --measure`. No test depends on a time."""

import json
import shutil

import pytest

from harness import models
from harness.builder import Model, table
from harness.devices import (
    GPU,
    LITERT,
    XNNPACK,
    needs_gpu,
    on_device,
    run_report,
    small_network,
    trusting_gpu,
)
from harness.programs import plan_of, problem_of, refusal, tacctl
from harness.shared import SHARED, needs_shared


def tune(model, folder, *flags):
    """What it printed, and the faults that it saved by op."""
    printed = on_device("tune", model, "-o", folder / "out.tflite", "--runs=5", *flags).stdout
    report = run_report(folder / "out.tflite", "--original", model)
    assert report["followed_plan"] and report["outputs_match"]
    assert not (folder / "out.tflite.tuning").exists()
    saved = json.loads((folder / "out.measurements.json").read_text())
    ops = saved["devices"][1].get("ops", [])
    return printed, {op.get("op", 0): op["fault"] for op in ops if "fault" in op}


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tuned")
    model = small_network().save(folder / "model.tflite")
    printed, _ = tune(model, folder, *XNNPACK)
    return model, folder / "out.measurements.json", printed


def test_plans_and_stock_settings_are_timed(tuned):
    printed = tuned[2]
    for name in ("all on CPU", "all on XNNPACK", "stock CPU", "stock built-in kernels"):
        assert name in printed
    assert printed.count("<- kept") == 1
    assert "1 op of the type less, refused by the delegate" in printed


def test_a_farm_repeats_the_plan_with_no_device(tuned, server, tmp_path):
    model, saved, _ = tuned
    for flags in ([], ["--server", server]):
        out = tmp_path / "again.tflite"
        tacctl("partition", model, "-o", out, *XNNPACK, "--measurements", saved, *flags)
        assert out.read_bytes() == model.with_name("out.tflite").read_bytes()


def test_measured_costs_replace_predicted_ones(tuned):
    model, saved, _ = tuned
    flags = [*XNNPACK, "--measurements", saved]
    graphs = problem_of(model, *flags)["graphs"]
    for device in json.loads(saved.read_text())["devices"]:
        assert len(device["ops"]) > len(graphs[0]["ops"])
        for op in device["ops"]:
            costs = graphs[op.get("graph", 0)]["ops"][op.get("op", 0)]["cost_us"]
            assert costs.get(device["name"]) == op.get("us")
    # Where the saved plan breaks a constraint, the search makes another.
    for device in ("CPU", "XNNPACK"):
        plan = plan_of(model, *flags, f"--pin=index:0={device}")
        assert plan["graphs"][0]["partitions"][0]["device"] == device
    assert "is refused" in refusal("partition", model, *flags, "--pin=type:less=XNNPACK")
    assert "measured on this machine" in tacctl("explain", model, *flags).stdout


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"fingerprints": ["0"]}, "of another model"),
        ({"format_version": 2}, "format version 2"),
        ({"devices": [{"name": "TPU"}]}, "'TPU'"),
        ({"devices": [{"name": "CPU", "ops": [{"op": 99, "us": 1}]}]}, "no op 99 in graph 0"),
        ({"devices": [{"name": "CPU", "ops": [{"us": "NaN"}]}]}, "is not a time"),
        ({"devices": [{"name": "CPU", "ops": [{"fault": "FAULT_FAILS"}]}]}, "must run every op"),
    ],
)
def test_bad_measurements(change, error, tuned, tmp_path):
    model, saved, _ = tuned
    bad = tmp_path / "bad.json"
    bad.write_text(json.dumps(json.loads(saved.read_text()) | change))
    assert error in refusal("partition", model, *XNNPACK, "--measurements", bad)
    assert error in refusal("calibrate", bad, "--model", model, *XNNPACK)


def test_calibrate_reads_and_makes_measurements(tuned, tmp_path):
    model, saved, _ = tuned
    for words in ([saved], ["--measure", model, "--runs=5"]):
        profile = tmp_path / "chip.textproto"
        printed = on_device("calibrate", *words, *XNNPACK, "-o", profile).stdout
        rows = [line.split()[:3] for line in printed.splitlines()]
        assert ["CPU", "single", "ops"] in rows and ["XNNPACK", "single", "ops"] in rows
        before, after = plan_of(model, *XNNPACK), plan_of(model, "--profile", profile)
        assert after["predicted_us"] != before["predicted_us"]


def with_reversed_sum(folder):
    """The GPU accelerator computes op 2 wrongly."""
    model = Model()
    g = model.main
    x = g.op("ABS", [g.op("TANH", [g.input([2, 2, 6, 4])])])
    x = g.op("CUMSUM", [x, g.ints(3)], options=table("CumsumOptions", reverse=True))
    g.returns(g.op("NEG", [x]))
    return model.save(folder / "model.tflite")


@needs_gpu
def test_wrong_values_are_narrowed_down_to_their_op(tmp_path):
    printed, faults = tune(with_reversed_sum(tmp_path), tmp_path, *trusting_gpu(tmp_path))
    assert faults == {2: "FAULT_WRONG_VALUES"}
    assert "kept off GPU: op 2 of graph 0, cumsum" in printed


@needs_gpu
def test_a_spent_budget_still_gives_a_right_plan(tmp_path):
    flags = [*trusting_gpu(tmp_path), "--budget=0"]
    _, faults = tune(with_reversed_sum(tmp_path), tmp_path, *flags)
    assert faults == dict.fromkeys(range(4), "FAULT_SUSPECTED")


@needs_gpu
@needs_shared
def test_a_crash_is_narrowed_down_to_its_op(tmp_path):
    model = SHARED / "models/group_norm_offset_buffers.tflite"
    _, faults = tune(model, tmp_path, *trusting_gpu(tmp_path))
    assert "FAULT_CRASHES" in faults.values()


def test_a_missing_gpu_is_left_out(tmp_path):
    shutil.copy(LITERT / "libLiteRt.so", tmp_path)
    model = models.chain("TANH", "ABS").save(tmp_path / "model.tflite")
    printed, faults = tune(model, tmp_path, *GPU, "--runtime", tmp_path)
    assert "GPU is not used" in printed and "found no GPU accelerator" in printed
    assert not faults


def test_tune_replaces_no_input(tuned):
    model = tuned[0]
    on_device("tune", model, "-o", model, status=2)
    on_device("tune", model, "-o", model.with_name("new.tflite"), "--save", model, status=2)
    assert not model.with_name("new.tflite").exists()
