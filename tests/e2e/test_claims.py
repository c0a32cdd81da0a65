"""What the summary, the tables and the advice claim is true, and says what it rests on."""

import json

import numpy as np
import pytest

from harness import models
from harness.builder import Model, quantization
from harness.explaining import blocked_chain, explanation_of
from harness.profiles import device, write_profile
from harness.programs import EXAMPLES, plan_of, refusal, tacctl
from harness.shared import each_shared

CLASSIFIER = EXAMPLES / "classifier.mlir"


def stock_of(plan):
    (stock,) = [baseline for baseline in plan["baselines"] if baseline["strategy"] == "stock"]
    return stock


@pytest.fixture
def two_accelerators(tmp_path):
    """The second accelerator's stock delegate takes the whole model, and is the faster."""
    slow, fast = device("GPU", ["tanh"], fixed_us=50), device("NPU", ["*"], fixed_us=2)
    model = models.chain("TANH", "ABS", "TANH").save(tmp_path / "m.tflite")
    return [model, "--profile", write_profile(tmp_path / "chip", slow, fast)]


def test_stock_is_the_fastest_delegate_and_is_named_first(two_accelerators):
    plan = plan_of(*two_accelerators)
    assert stock_of(plan)["device"] == "NPU"
    assert stock_of(plan)["predicted_us"] == pytest.approx(plan["predicted_us"])
    for command in ("partition", "explain"):
        printed = tacctl(command, *two_accelerators, *["--summary"] * (command == "explain")).stdout
        assert printed.startswith(
            "The best stock setting, the NPU delegate, is predicted to be as fast as this plan.\n"
        )
        assert "proven optimal under the predicted costs" in printed


def test_stock_is_the_host_where_no_delegate_gains(tmp_path):
    chip = write_profile(tmp_path / "chip", device("GPU", ["*"], launch_us=500))
    plan = plan_of(models.chain("TANH").save(tmp_path / "m.tflite"), "--profile", chip)
    assert (stock_of(plan)["device"], stock_of(plan)["predicted_us"]) == (
        "CPU",
        plan["predicted_us"],
    )


def test_a_gain_is_measured_against_stock(tmp_path):
    # The plan takes 624 us. The stock delegate takes one of the two pairs, and 662 us.
    printed = tacctl("partition", *blocked_chain(tmp_path)).stdout
    assert printed.startswith(
        "This plan is predicted to take 6% less time than the best stock setting, the GPU delegate."
    )


def test_stock_knows_nothing_of_constraints(two_accelerators):
    flags = [*two_accelerators, "--forbid", "type:abs=NPU"]
    free, constrained = stock_of(plan_of(*two_accelerators)), stock_of(plan_of(*flags))
    assert constrained == free | {"ignores_constraints": True}
    assert "faster than this plan. It ignores your" in tacctl("partition", *flags).stdout


def test_compare_leads_with_stock(two_accelerators):
    heading, row = tacctl("compare", *two_accelerators).stdout.splitlines()
    assert heading.split()[1:5] == ["predicted", "stock", "on", "gain"]
    assert row.split()[1:7] == ["0.006", "ms", "0.006", "ms", "NPU", "0%"]
    (row,) = json.loads(tacctl("compare", *two_accelerators, "--json").stdout)
    assert row["stock_device"] == "NPU" and row["baselines_us"]["stock"] == row["predicted_us"]


@each_shared("models/mobilenet_v2_224_int8.tflite", "models/movenet*.tflite")
def test_stock_is_the_least_of_the_delegates_on_public_models(path):
    flags = [path, "--profile", "galaxy_s24"]
    times = {
        name: plan_of(*flags, "--devices", name, "--strategy", "delegate")["predicted_us"]
        for name in ("CPU", "GPU", "NPU")
    }
    stock = stock_of(plan_of(*flags))
    assert stock["predicted_us"] == pytest.approx(min(times.values()))
    assert stock["device"] == min(times, key=times.get)


@pytest.mark.parametrize(
    ("group", "estimated_us", "share"),
    [("kernels { fixed_us: 1 ", 4, "1%"), ("handover {", 320, "51%")],
)
def test_the_share_that_rests_on_estimates_is_stated(group, estimated_us, share, tmp_path):
    flags = blocked_chain(tmp_path)
    assert plan_of(*flags)["assumptions"] == [] and plan_of(*flags)["estimated_us"] == 0
    chip = flags[-1]
    chip.write_text(chip.read_text().replace(group, group + " provenance { estimate: true } "))
    assert plan_of(*flags)["estimated_us"] == pytest.approx(estimated_us, abs=0.01)
    for command in ("partition", "explain"):
        printed = tacctl(command, *flags).stdout
        assert f"note: {share} of the predicted time rests on estimated coefficients" in printed


def test_devices_that_were_never_measured_are_named():
    printed = tacctl("partition", CLASSIFIER, "--profile", "galaxy_s24").stdout
    assert "the profile has no measured coefficient for CPU or GPU" in printed


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("vendor-network", "its work is unknown"),
        ("edgetpu-custom-op", "already compiled"),
        ("ethos-u", "already compiled"),
        ("DISPATCH_OP", "already compiled"),
    ],
)
def test_a_custom_op_is_a_guess_that_stock_litert_cannot_run(code, cause, tmp_path):
    path = models.chain(f"custom:{code}").save(tmp_path / "m.tflite")
    printed = tacctl("partition", path, "-o", tmp_path / "out.tflite").stdout
    assert f"the cost of 1 custom op '{code}' is a guess" in printed and cause in printed
    assert f"Stock LiteRT cannot run this model: it has no kernel for '{code}'" in printed
    assert "follows" not in printed
    assert "stock LiteRT has no such kernel" in tacctl("explain", path).stdout


def test_a_custom_op_that_litert_ships_is_not_missing(tmp_path):
    path = models.chain("custom:Mfcc").save(tmp_path / "m.tflite")
    printed = tacctl("partition", path, "-o", tmp_path / "out.tflite").stdout
    assert "no such kernel" not in printed and "Stock LiteRT follows this plan" in printed


def test_no_fix_asks_a_device_for_a_precision_that_it_lacks(tmp_path):
    dsp = device("DSP", ["tanh"], rules='types: ["i8"]')
    flags = ["--profile", write_profile(tmp_path / "chip", dsp)]
    floats = models.chain("TANH", "ABS").save(tmp_path / "floats.tflite")
    assert explanation_of(floats, *flags)["fixes"] == []

    model = Model()
    g = model.main
    x = g.op("ABS", [g.input([1, 8], "INT8", quantization=quantization(0.1))])
    g.returns(g.op("custom:mine", [x]))
    (fix,) = explanation_of(model.save(tmp_path / "int8.tflite"), *flags)["fixes"]
    assert fix["description"] == "if this ABS op ran on the DSP"


@pytest.mark.parametrize(
    ("npu", "warning"),
    [
        (device("NPU", ["tanh"]), "no device in use has an NPU plugin"),
        (device("NPU", ["abs"], extra="npu_plugin: true"), "the plan puts no op on it"),
        (device("NPU", ["tanh"], extra="npu_plugin: true"), None),
    ],
)
def test_composites_warn_when_nothing_goes_to_an_npu(npu, warning, tmp_path):
    path = models.chain("TANH").save(tmp_path / "m.tflite")
    flags = ["--profile", write_profile(tmp_path / "chip", npu)]
    stderr = tacctl("partition", path, *flags, "--composites", tmp_path / "out.tflite").stderr
    assert f"nothing goes to an NPU, because {warning}" in stderr if warning else stderr == ""


def test_the_summary_shows_every_graph_and_signature(tmp_path):
    model = models.chain(*["TANH", "ABS"] * 30)
    model.main.export("prefill")
    other = model.graph("second")
    other.returns(other.op("TANH", [other.input([1, 8])]))
    other.export("decode")
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    printed = tacctl("partition", model.save(tmp_path / "m.tflite"), "--profile", chip).stdout
    assert "graph 'main', signature 'prefill': 60 partitions, 30 offloaded" in printed
    assert "graph 'second', signature 'decode': 1 partition, 1 offloaded" in printed
    assert "func_60_GPU_FLOAT" in printed and "... and 48 more" in printed


def test_partition_prints_json(tmp_path):
    out = tmp_path / "out.tflite"
    summary = json.loads(tacctl("partition", CLASSIFIER, "--json", "-o", out).stdout)
    assert summary["plan"] == plan_of(CLASSIFIER)
    assert summary["warnings"] == [] and "follows_plan" in summary["delegate_advice"]
    assert "two outputs" in refusal("partition", CLASSIFIER, "--json", "--plan", "-", status=2)


def test_a_long_name_keeps_its_end(tmp_path):
    model = Model()
    g = model.main
    x = g.input([1, 8])
    g.returns(g.op("ABS", [x], g.like(x, name="encoder/" * 60 + "the_end")))
    assert "encoder/the_end'" in tacctl("explain", model.save(tmp_path / "m.tflite")).stdout


def test_the_split_warns_of_copied_weights(tmp_path):
    model = Model()
    g = model.main
    tied = g.constant(np.ones((100, 100), np.float32))
    g.returns(g.dense(g.op("TANH", [g.dense(g.input([1, 100]), tied)]), tied))
    path = model.save(tmp_path / "m.tflite")
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"]))
    flags = [path, "--profile", chip, "--split", tmp_path / "split"]
    assert "80.0 kB of weights against 40.0 kB" in tacctl("partition", *flags).stderr
    assert tacctl("partition", *flags, "--devices", "CPU").stderr == ""
