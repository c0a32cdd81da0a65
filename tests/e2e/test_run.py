"""`tacctl run` and `--verify`, in the real LiteRT. scripts/check-plans takes all public models."""

import json
import shutil

import pytest

from harness import models
from harness.builder import Model, table
from harness.devices import (
    GPU,
    LITERT,
    WITH_RUNTIME,
    XNNPACK,
    alternating,
    needs_gpu,
    on_device,
    random_costs,
    run_report,
    small_network,
)
from harness.programs import EXAMPLES, tacctl
from harness.shared import SHARED, needs_shared


def follows_random_plan(model, device, seed, folder, *flags):
    costs = random_costs(model, device, seed, folder / "costs.json", *flags)
    tacctl("partition", model, "-o", folder / "out.tflite", *flags, *costs)
    report = run_report(folder / "out.tflite", "--original", model)
    assert report["followed_plan"] and report["outputs_match"]
    assert {row["device"] for row in report["partitions"]} == {"CPU", device}


@needs_gpu
@pytest.mark.parametrize("seed", range(3))
def test_random_plans_with_fp16_weights_a_loop_and_two_signatures(seed, tmp_path):
    model = small_network().save(tmp_path / "model.tflite")
    follows_random_plan(model, "GPU", seed, tmp_path, *GPU)


@needs_gpu
def test_partitions_and_stock_settings_are_timed(tmp_path):
    report = run_report(alternating(tmp_path, "GPU", *GPU), "--runs", 3)
    assert report["runs"] == 3 and all(row["measured_us"] > 0 for row in report["partitions"])
    assert [stock["name"] for stock in report["stock"]] == ["CPU", "GPU"]
    assert sum(row["measured_us"] for row in report["partitions"]) == pytest.approx(
        report["median_us"]
    )


@needs_gpu
@needs_shared
def test_a_random_plan_for_a_public_model(tmp_path):
    follows_random_plan(SHARED / "models/blazeface_short_fp16.tflite", "GPU", 1, tmp_path, *GPU)


def test_the_table(tmp_path):
    printed = on_device("run", alternating(tmp_path, "XNNPACK", *XNNPACK), "--runs=7").stdout
    assert printed.startswith("The plan was followed, and the outputs match the CPU's.")
    assert printed.count("1 of 1") == 5
    assert "median and quartiles of 7 runs on this machine, 1 thread" in printed
    assert "stock CPU" in printed and "stock built-in kernels" in printed


def test_a_refused_op_is_reported(tmp_path):
    model = models.chain("ABS", "ZEROS_LIKE").save(tmp_path / "model.tflite")
    tacctl("partition", model, "-o", tmp_path / "out.tflite", *XNNPACK, "--pin=index:0-1=XNNPACK")
    report = run_report(tmp_path / "out.tflite", status=4)
    assert not report["followed_plan"] and report["outputs_match"]
    assert [(row["planned_ops"], row["taken_ops"]) for row in report["partitions"]] == [(2, 1)]
    assert "refused operator 1" in report["problems"][0]


def test_other_outputs_are_reported(tmp_path):
    other = models.chain("TANH").save(tmp_path / "other.tflite")
    model = alternating(tmp_path, "XNNPACK", *XNNPACK)
    report = run_report(model, "--original", other, status=4)
    assert report["followed_plan"] and not report["outputs_match"]
    assert report["output_error"] > report["tolerance"] == 0.01
    assert run_report(model, "--original", other, "--tolerance=5")["outputs_match"]


@needs_gpu
def test_a_split(tmp_path):
    model = small_network().save(tmp_path / "model.tflite")
    costs = random_costs(model, "GPU", 1, tmp_path / "costs.json", *GPU)
    tacctl("partition", model, "--split", tmp_path / "pieces", *GPU, *costs)
    steps = json.loads((tmp_path / "pieces/manifest.json").read_text())["graphs"][0]["steps"]
    assert {step["device"] for step in steps} == {"CPU", "GPU"}
    report = run_report(tmp_path / "pieces", "--original", model)
    assert report["followed_plan"] and report["outputs_match"]
    assert "needs --original" in on_device("run", tmp_path / "pieces", status=2).stderr


def test_errors_say_what_to_do(tmp_path):
    model = alternating(tmp_path, "XNNPACK", *XNNPACK)
    bare = {name: value for name, value in WITH_RUNTIME.items() if name != "TAC_RUNTIME"}
    missing = on_device("run", model, status=1, env=bare | {"PATH": str(tmp_path)})
    assert "pip install ai-edge-litert" in missing.stderr
    assert "has no libLiteRt.so" in on_device("run", model, "--runtime", tmp_path, status=1).stderr
    (tmp_path / "libLiteRt.so").write_text("not a library")
    assert "cannot be used" in on_device("run", model, "--runtime", tmp_path, status=1).stderr
    assert "holds no plan" in on_device("run", tmp_path / "chain.tflite", status=1).stderr
    for flag in ("--runs=0", "--threads=-1", "--tolerance=nan"):
        on_device("run", model, flag, status=2)


def test_a_runtime_with_no_gpu(tmp_path):
    shutil.copy(LITERT / "libLiteRt.so", tmp_path)
    report = run_report(alternating(tmp_path, "GPU", *GPU), "--runtime", tmp_path, status=4)
    assert report["problems"] == ["it fails: LiteRT found no GPU accelerator"]


def test_verify(tmp_path):
    model = small_network().save(tmp_path / "model.tflite")
    outputs = ["-o", tmp_path / "out.tflite", "--split", tmp_path / "pieces"]
    on_device("partition", model, *outputs, "--verify")
    assert (tmp_path / "out.tflite").exists() and (tmp_path / "pieces/manifest.json").exists()
    for words, status, error in [
        ([model, "-o", tmp_path / "out.mlir"], 2, "needs an output to run"),
        ([EXAMPLES / "classifier.mlir", *outputs], 1, "is not a .tflite file"),
    ]:
        assert error in on_device("partition", *words, "--verify", status=status).stderr


@needs_shared
def test_verify_does_not_blame_the_new_model_where_xnnpack_fails_on_the_old_one(tmp_path):
    model = SHARED / "models" / "dynamic_shapes.tflite"
    on_device("partition", model, "-o", tmp_path / "out.tflite", "--verify")
    assert (tmp_path / "out.tflite").exists()


def test_verify_an_optimized_model(tmp_path):
    words = [small_network().save(tmp_path / "model.tflite"), "-o", tmp_path / "out.tflite"]
    fixed = on_device("optimize", *words, "--verify", "--input-shape=0=1x8x8x8", status=2)
    assert "--input-shape" in fixed.stderr and not (tmp_path / "out.tflite").exists()
    on_device("optimize", *words, "--verify")
    assert (tmp_path / "out.tflite").exists()


@pytest.mark.parametrize("command", ["partition", "optimize"])
def test_verify_writes_nothing_if_the_outputs_differ(command, tmp_path):
    """Random numbers with no seed differ in each run."""
    model = Model()
    g = model.main
    noise = g.op("RANDOM_UNIFORM", [g.ints([1, 64])], g.tensor([1, 64]), table("RandomOptions"))
    g.returns(g.binary("MUL", g.input([1, 64]), noise))
    words = [model.save(tmp_path / "model.tflite"), "-o", tmp_path / "out.tflite"]
    error = on_device(command, *words, "--verify", "--tolerance=0.01", status=4).stderr
    assert "output 0 is off by" in error and not (tmp_path / "out.tflite").exists()
