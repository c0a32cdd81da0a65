"""Gives plans to ONNX Runtime's real WebGPU and QNN providers, and calibrates from its profile.

These tests take small models; scripts/check-onnx takes real ones.
"""

import json
import os
import random

import numpy as np
import onnx
import pytest

import check_rules
import onnx_graphs
import onnx_runner
from harness import with_onnx
from harness.builder import Model, weights
from harness.devices import needs_gpu, random_costs
from harness.programs import plan_of, problem_of, refusal, tacctl
from harness.providers import (
    GPU,
    NPU,
    QUALCOMM,
    WITH_PROVIDERS,
    agreement_of,
    mflop_of,
    session_for,
)

needs_qnn = pytest.mark.skipif(not QUALCOMM.exists(), reason="no QNN provider")
SIZES = ["--input-shape", "image=2x2x6x8"]
ALL_IT_CAN = ["--strategy", "first-fit"]


def saved_sample(name, folder):
    return with_onnx.saved(with_onnx.sample(name), folder / f"{name}.onnx")


def run_report(model, *flags, status=0):
    mode = [] if "--runs" in flags else ["--check"]
    run = tacctl("run", model, "--json", *mode, *flags, status=status, env=WITH_PROVIDERS)
    return json.loads(run.stdout)


@pytest.mark.parametrize(
    "rule_set",
    [
        pytest.param("webgpu_provider", marks=needs_gpu),
        pytest.param("qnn_provider", marks=needs_qnn),
    ],
)
def test_the_rules_agree_on_a_sample_of_graphs(rule_set, tmp_path):
    graphs = {graph.name: graph for graph in onnx_graphs.written_graphs()}
    # Some that one provider or the other refuses or fails on.
    names = ["add_int64", "add_rank_6", "conv_3d_grouped", "linear_qdq_uint8", "multi_head_mask"]
    names += random.Random(1).sample(sorted(graphs), 25)
    files = [graphs[name].save(tmp_path) for name in names if graphs[name].runs_on_cpu()]
    assert len(files) > 20
    assert list(check_rules.disagreements_on_graphs(rule_set, files)) == []


def test_each_accelerator_gets_its_own_providers_rules(tmp_path):
    model = saved_sample("quantized", tmp_path)

    def devices_of_conv(profile):
        ops = problem_of(model, "--profile", profile)["graphs"][0]["ops"]
        return next(set(op["cost_us"]) for op in ops if op["type"] == "onnx.Conv")

    assert devices_of_conv("galaxy_s24") == {"CPU", "NPU"}
    assert devices_of_conv("pixel4") == {"CPU"}
    assert "the DSP takes no op" in " ".join(plan_of(model)["assumptions"])


@needs_gpu
@pytest.mark.parametrize("name", with_onnx.SAMPLES)
def test_webgpu_follows_any_plan(name, tmp_path, rng):
    original, written = saved_sample(name, tmp_path), tmp_path / "out.onnx"
    inputs = with_onnx.random_inputs(with_onnx.sample(name), rng)
    expected = with_onnx.run(original, inputs)
    taken = 0
    for flags in ALL_IT_CAN, random_costs(original, "GPU", 1, tmp_path / "costs.json", *GPU):
        tacctl("partition", original, *GPU, *flags, "-o", written)
        model, session = session_for(written)
        found = agreement_of(model, session)
        assert not found.left and not found.unplanned
        taken += found.taken + found.made.total()
        for wanted, got in zip(expected.values(), session.run(None, inputs), strict=True):
            np.testing.assert_allclose(got, wanted, atol=1e-3, rtol=1e-3)
    assert taken > 0


@needs_gpu
def test_no_fusion_moves_a_node_off_its_device(tmp_path):
    graph = """g (float[4, 2] x) => (float[4, 2] y)
               <float[2, 2] w = {1, 2, 3, 4}, float[2] b = {1, 2}>
               { product = MatMul(x, w) y = Add(product, b) }"""
    original = with_onnx.saved(with_onnx.model_of(graph), tmp_path / "m.onnx")
    pins = ["--pin=type:MatMul=CPU", "--pin=type:Add=GPU"]
    tacctl("partition", original, *GPU, *pins, "-o", tmp_path / "out.onnx")
    found = agreement_of(*session_for(tmp_path / "out.onnx"))
    assert (found.planned, found.taken) == (1, 1) and not found.unplanned and not found.made


@needs_gpu
def test_run_checks_and_times_a_whole_model_and_a_split(tmp_path):
    original = saved_sample("convolutions", tmp_path)
    flags = [*GPU, *SIZES, "--pin=type:Conv=GPU", "--pin=type:Relu=CPU", "--pin=type:Gemm=CPU"]
    tacctl("partition", original, *flags, "-o", tmp_path / "out.onnx", "--split", tmp_path / "s")
    report = run_report(tmp_path / "out.onnx", "--runs", "3")
    assert report["followed_plan"] and report["outputs_match"] and report["median_us"] > 0
    assert [stock["name"] for stock in report["stock"]] == ["CPU", "WebGpu"]
    assert [own["device"] for own in report["partitions"]][:3] == ["GPU", "CPU", "GPU"]
    assert all(own["taken_ops"] == own["planned_ops"] for own in report["partitions"])
    assert all(own["measured_us"] > 0 for own in report["partitions"])
    report = run_report(tmp_path / "s", "--original", original)
    assert report["followed_plan"] and report["outputs_match"]


@needs_gpu
def test_shape_arithmetic_on_the_cpu_does_not_count_against_a_split(tmp_path):
    graph = """g (float[rows, 4] x) => (float[any] y) <int64[1] width = {4}> {
                 bent = Tanh(x) rows = Shape<end = 1>(bent) size = Mul(rows, width)
                 y = Reshape(bent, size) }"""
    original = with_onnx.saved(with_onnx.model_of(graph), tmp_path / "m.onnx")
    tacctl("partition", original, *GPU, *ALL_IT_CAN, "--split", tmp_path / "s")
    assert [path.name for path in tmp_path.glob("s/*.onnx")] == ["func_0_GPU_FLOAT.onnx"]
    assert run_report(tmp_path / "s", "--original", original)["followed_plan"]


@needs_gpu
def test_run_reports_a_refused_node_and_other_outputs(tmp_path):
    def saved(op):
        graph = f"g (float[4] x) => (float[4] y) {{ bent = Tanh(x) y = {op}(bent) }}"
        return with_onnx.saved(with_onnx.model_of(graph), tmp_path / f"{op}.onnx")

    profile = tmp_path / "trusting.textproto"
    profile.write_text(
        'inherits: "galaxy_s24" name: "trusting" '
        'devices { name: "GPU" support { ops { op: "onnx.Sign" } } }'
    )
    flags = ["--profile", profile, "--devices", "GPU", *ALL_IT_CAN]
    tacctl("partition", saved("Sign"), *flags, "-o", tmp_path / "out.onnx")
    report = run_report(tmp_path / "out.onnx", "--original", saved("Abs"), status=4)
    assert not report["followed_plan"] and not report["outputs_match"]
    assert "the Sign that writes 'y'" in report["problems"][0]
    assert [(own["planned_ops"], own["taken_ops"]) for own in report["partitions"]] == [(2, 1)]


@needs_qnn
def test_qnn_follows_a_divided_plan_only_as_a_split(tmp_path):
    original, written = saved_sample("convolutions", tmp_path), tmp_path / "out.onnx"
    flags = [*NPU, *SIZES, "--pin=type:Conv=NPU", "--pin=type:Relu=CPU"]
    run = tacctl("partition", original, *flags, "-o", written, "--split", tmp_path / "s")
    assert "--split follows the plan" in run.stderr
    assert "layer_assignment_settings" not in run.stdout
    report = run_report(written, status=4)
    assert "ran on QNNExecutionProvider, not on CPU" in report["problems"][0]
    report = run_report(tmp_path / "s", "--original", original)
    assert report["followed_plan"] and report["outputs_match"]


def test_what_needs_litert_is_refused(tmp_path):
    model = saved_sample("functions", tmp_path)
    assert "calibrate" in refusal("tune", model, "-o", tmp_path / "out.tflite")
    assert "cannot be tuned" in refusal("tune", model, "-o", tmp_path / "out.onnx", status=2)
    tacctl("partition", model, "-o", tmp_path / "out.onnx")
    assert "--adb" in refusal("run", tmp_path / "out.onnx", "--adb", status=2)
    missing = WITH_PROVIDERS | {"TAC_PYTHON": "/bin/false"}
    assert "pip install onnxruntime" in refusal("run", tmp_path / "out.onnx", env=missing)


def convolutions(rng, sizes):
    """With ReLUs, on a batch of 8 channels of 32x32."""
    nodes, constants, last = [], [], "x"
    for index, size in enumerate(sizes):
        kernel = weights(rng, 8, 8, size, size)
        constants.append(onnx.numpy_helper.from_array(kernel, f"w{index}"))
        pads = [size // 2] * 4
        nodes.append(onnx.helper.make_node("Conv", [last, f"w{index}"], [f"c{index}"], pads=pads))
        last = f"r{index}"
        nodes.append(onnx.helper.make_node("Relu", [f"c{index}"], [last]))
    model = with_onnx.model_of(f"g (float[batch,8,32,32] x) => (float[batch,8,32,32] {last}) {{}}")
    model.graph.node.extend(nodes)
    model.graph.initializer.extend(constants)
    return model


def test_a_network_has_the_same_work_in_both_formats(tmp_path, rng):
    twin = Model()
    g = twin.main
    x = g.input([1, 32, 32, 8])
    for size in 3, 1, 5:
        kernel, bias = g.constant(weights(rng, 8, size, size, 8)), g.constant(weights(rng, 8))
        x = g.op("RELU", [g.conv(x, kernel, bias)])
    g.returns(x)
    own = mflop_of(with_onnx.saved(convolutions(rng, [3, 1, 5]), tmp_path / "m.onnx"), tmp_path)
    assert own == pytest.approx(mflop_of(twin.save(tmp_path / "m.tflite"), tmp_path), rel=0.02)
    assert own == pytest.approx(2 * 32 * 32 * 8 * 8 * (9 + 1 + 25) / 1e6, rel=0.02)


def profiled(model, inputs, providers=()):
    """The events of the runtime's own profile."""
    os.environ |= {name: WITH_PROVIDERS[name] for name in ("VK_DRIVER_FILES", "LP_NUM_THREADS")}
    options = onnx_runner.session_options(threads=1, optimizes=True)
    options.enable_profiling, options.profile_file_prefix = True, str(model.with_suffix(""))
    session = onnx_runner.open_session(model, {"providers": providers}, options)
    for _ in range(3):
        session.run(None, inputs)
    with open(session.end_profiling()) as file:
        return json.load(file)


def calibrated(events, model, *flags):
    """What was observed. The profile is left beside the model."""
    trace, profile = model.with_suffix(".json"), model.with_suffix(".textproto")
    trace.write_text(json.dumps(events))
    run = tacctl("calibrate", trace, "--model", model, *flags, "-o", profile, "--predictions", "-")
    return json.loads(run.stdout)


def test_calibrate_ties_each_fused_and_renamed_node_to_its_ops(tmp_path, rng):
    sizes = [3, 1, 7, 5, 1, 3, 5, 7] * 3
    model = with_onnx.saved(convolutions(rng, sizes), tmp_path / "m.onnx")
    events = profiled(model, {"x": weights(rng, 2, 8, 32, 32)})
    # The names and shapes are the runtime's, and the times those of a CPU of 10 us for each tap.
    kernels = [event for event in events if event["name"].endswith("_kernel_time")]
    taps = iter([size * size for size in sizes] * 3)
    for event in kernels:
        event["dur"] = 10 * next(taps) if "Conv" in event["args"]["op_name"] else 0
    rows = calibrated(events, model, "--input-shape", "batch=2")
    assert [row["measured_us"] for row in rows] == [10 * size * size for size in sizes]

    plan = plan_of(
        model, "--profile", tmp_path / "m.textproto", "--input-shape", "batch=2", "--devices", "CPU"
    )
    assert plan["predicted_us"] == pytest.approx(sum(10 * size * size for size in sizes), rel=0.2)
    assert "borrowed" not in " ".join(plan["assumptions"])
    assert "borrowed from LiteRT" in " ".join(plan_of(model, "--devices", "CPU")["assumptions"])


@needs_gpu
def test_calibrate_gives_a_provider_the_rest_of_the_run(tmp_path, rng):
    graph = """g (float[64] x) => (float[64] y)
               { [first] a = Tanh(x) [second] b = Exp(a) [third] y = Sign(b) }"""
    model = with_onnx.saved(with_onnx.model_of(graph), tmp_path / "m.onnx")
    events = profiled(model, {"x": weights(rng, 64)}, ["WebGpuExecutionProvider"])
    for event in events:
        event["dur"] = {"model_run": 1000, "third_kernel_time": 30}.get(event["name"], 5)
    rows = calibrated(events, model)
    assert [(row["device"], row["measured_us"]) for row in rows] == [("CPU", 30), ("GPU", 970)]
    assert len(rows[1]["kernels"]) == 2


def test_calibrate_refuses_a_profile_that_does_not_fit(tmp_path, rng):
    model, trace = saved_sample("convolutions", tmp_path), tmp_path / "trace.json"
    whole = json.dumps(profiled(model, {"image": weights(rng, 2, 2, 6, 8)}))
    other = ["--model", saved_sample("functions", tmp_path)]
    for text, flags, message in [
        (whole, [], "needs --model"),
        (whole, ["--model", model], "--input-shape"),
        (whole, other, "is it the model that was timed"),
        (whole[:-100], ["--model", model], "not a whole profile"),
        ("[]", ["--model", model], "has no run"),
        ('[{"dur": -1}]', ["--model", model], "event 0"),
        ('[{"a":' + "[" * 100_000, ["--model", model], "nest"),
    ]:
        trace.write_text(text)
        assert message in refusal("calibrate", trace, *flags, "-o", tmp_path / "out.textproto")
    assert not (tmp_path / "out.textproto").exists()
