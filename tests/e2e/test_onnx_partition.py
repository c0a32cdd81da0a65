"""Partitioning ONNX models: any plan gives the original's outputs, and each command takes one."""

import json

import numpy as np
import onnx
import pytest

from harness.profiles import device, write_profile
from harness.programs import contents, plan_of, problem_of, refusal, tacctl
from harness.with_onnx import (
    SAMPLES,
    all_nodes,
    annotation_of,
    model_of,
    random_inputs,
    run,
    run_split,
    sample,
    saved,
)


@pytest.fixture
def chip(tmp_path):
    """The flags for a chip whose GPU runs any op of ONNX, and faster than its CPU."""
    gpu = device("GPU", ["onnx.*"], launch_us=5, rules='execution_provider: "TestProvider"')
    return ["--profile", write_profile(tmp_path / "chip.textproto", gpu)]


def random_pins(problem, rng):
    return [
        f"--pin=index:{index}@{graph['name']}={rng.choice(list(op['cost_us']))}"
        for graph in problem["graphs"]
        for index, op in enumerate(graph["ops"])
    ]


def annotations(path):
    return {node.name: annotation_of(node) for node in onnx.load(path).graph.node}


@pytest.mark.parametrize("name", SAMPLES)
def test_any_plan_gives_the_same_outputs(name, chip, tmp_path, rng):
    source = saved(sample(name), tmp_path / "in.onnx")
    inputs = random_inputs(sample(name), rng)
    expected = run(source, inputs)
    problem, out, devices = problem_of(source, *chip), tmp_path / "out.onnx", set()
    for _ in range(5):
        pins = random_pins(problem, rng)
        tacctl("partition", source, *chip, *pins, "-o", out)
        onnx.checker.check_model(out, full_check=True)
        np.testing.assert_equal(run(out, inputs), expected)
        devices |= {annotation_of(node) for node in all_nodes(onnx.load(out).graph)}

        tacctl("partition", source, *chip, *pins, "-o", tmp_path / "outlined.mlir")
        tacctl("convert", tmp_path / "outlined.mlir", "-o", out)
        np.testing.assert_equal(run(out, inputs), expected)
    assert devices == {"CPU", "GPU"}


@pytest.mark.parametrize("name", SAMPLES)
def test_any_split_gives_the_same_outputs(name, chip, tmp_path, rng):
    source = saved(sample(name), tmp_path / "in.onnx")
    inputs = random_inputs(sample(name), rng)
    types = sorted({f"onnx.{n.domain}.{n.op_type}" for n in sample(name).graph.node})
    for trial in range(5):
        ops = [kind.replace("..", ".") for kind in types if rng.random() < 0.6] + ["onnx.Abs"]
        write_profile(chip[1], device("GPU", ops, rules='execution_provider: "TestProvider"'))
        tacctl("partition", source, *chip, "--split", tmp_path / str(trial))
        np.testing.assert_equal(run_split(tmp_path / str(trial), inputs), run(source, inputs))


def test_the_annotations_and_the_session_options_state_the_plan(chip, tmp_path):
    source, out = saved(sample("convolutions"), tmp_path / "in.onnx"), tmp_path / "out.onnx"
    flags = [*chip, "--pin", "type:Softmax=CPU", "--pin", "name:^stem_relu$=CPU", "-o", out]
    session = json.loads(tacctl("partition", source, *flags, "--json").stdout)["session_options"]
    on_host = {name for name, placed in annotations(out).items() if placed == "CPU"}
    assert on_host == {"softmax", "stem_relu"}
    assert session["providers"] == ["TestProvider", "CPUExecutionProvider"]
    entries = {entry["key"]: entry["value"] for entry in session["config_entries"]}
    assignment = "TestProvider(=GPU);CPUExecutionProvider(=CPU)"
    assert entries["session.layer_assignment_settings"] == assignment
    assert assignment in tacctl("partition", source, *flags).stdout

    metadata = {entry.key: entry.value for entry in onnx.load(out).metadata_props}
    assert metadata["labels"] == "cat,dog"
    assert json.loads(metadata["tac_session_options"]) == session
    assert "func_0_GPU_FLOAT" in tacctl("show", out).stdout


@pytest.mark.parametrize("name", SAMPLES)
def test_partitioning_again_forgets_the_first_plan(name, chip, tmp_path):
    source = saved(sample(name), tmp_path / "in.onnx")
    first, second, third = (tmp_path / f"{n}.onnx" for n in range(3))
    tacctl("partition", source, *chip, "-o", first)
    tacctl("partition", first, *chip, "--devices", "CPU", "-o", second)
    assert {annotation_of(node) for node in all_nodes(onnx.load(second).graph)} == {"CPU"}
    tacctl("partition", second, *chip, "--devices", "CPU", "-o", third)
    assert third.read_bytes() == second.read_bytes()


def test_a_qdq_group_is_one_quantized_op(chip, tmp_path):
    source, out = saved(sample("quantized"), tmp_path / "in.onnx"), tmp_path / "out.onnx"
    pins = ["--pin", "type:Conv=GPU", "--pin", "type:Add=CPU", "--pin", "type:Sin=CPU"]
    tacctl("partition", source, *chip, *pins, "-o", out)
    nodes = onnx.load(out).graph.node
    producers = {node.output[0]: node for node in nodes}
    placed = annotations(out)
    for node in nodes:
        if node.op_type in ("Conv", "Add"):
            assert {annotation_of(producers[name]) for name in node.input} == {placed[node.name]}
    assert [placed[name] for name in ("conv", "conv_relu", "conv_output")] == ["GPU"] * 3
    assert [placed[name] for name in ("add", "add_output")] == ["CPU"] * 2
    assert "CPU_QUANTIZED_UINT8" in tacctl("partition", source, *chip, *pins).stdout
    assert len(problem_of(source, *chip)["graphs"][0]["ops"]) == 6


def test_an_activation_with_a_stray_operand_joins_no_group(chip, tmp_path):
    model = sample("quantized")
    model.graph.node[4].input.append("image")
    assert len(problem_of(saved(model, tmp_path / "in.onnx"), *chip)["graphs"][0]["ops"]) > 6


def test_shape_arithmetic_does_not_cut_a_partition(chip, tmp_path):
    plan = plan_of(saved(sample("attention"), tmp_path / "in.onnx"), *chip)
    assert [partition["device"] for partition in plan["graphs"][0]["partitions"]] == ["GPU"]


def test_a_loop_counts_its_trips(chip, tmp_path):
    graphs = problem_of(saved(sample("control_flow"), tmp_path / "in.onnx"), *chip)["graphs"]
    assert [graph.get("runs", 1) for graph in graphs] == [1, 1, 1, 5, 3]


@pytest.mark.parametrize(
    ("shapes", "node", "multiply_adds"),
    [
        ([[1, 8, 16, 16], [32, 4, 3, 3]], "Conv<group = 2>(a, b)", 14 * 14 * 32 * 4 * 9),
        ([[1, 8, 100], [32, 8, 5]], "Conv<strides = [2]>(a, b)", 48 * 32 * 8 * 5),
        ([[1, 8, 50], [8, 16, 4]], "ConvTranspose<strides = [2]>(a, b)", 50 * 8 * 16 * 4),
        ([[3, 20, 30], [30, 40]], "MatMul(a, b)", 3 * 20 * 30 * 40),
        ([[30, 20], [40, 30]], "Gemm<transA = 1, transB = 1>(a, b)", 20 * 30 * 40),
        ([[3, 20, 30], [3, 9, 30]], 'Einsum<equation = "bik,bjk->bij">(a, b)', 3 * 20 * 30 * 9),
        ([[20, 30], [40, 30]], "com.microsoft.FusedMatMul<transB = 1>(a, b)", 20 * 30 * 40),
        (
            [[1, 10, 1024], [1, 50, 1024]],
            "com.microsoft.MultiHeadAttention<num_heads = 2>(a, b, b)",
            2 * 10 * 50 * 1024,
        ),
    ],
)
def test_work_is_counted(shapes, node, multiply_adds, tmp_path):
    model = model_of(f"g (float{shapes[0]} a, float{shapes[1]} b) => (float y) {{ y = {node} }}")
    model.graph.output[0].ClearField("type")
    profile = tmp_path / "flops.textproto"
    profile.write_text('name: "flops" ' + device("CPU", fixed_us=0, us_per_mflop=1e6))
    plan = plan_of(saved(model, tmp_path / "in.onnx"), "--profile", profile)
    assert plan["predicted_us"] == pytest.approx(2 * multiply_adds, rel=0.02)


def test_a_server_gives_the_same_files(server, chip, tmp_path):
    source = saved(sample("quantized"), tmp_path / "in.onnx")
    for folder, flags in [(tmp_path / "here", []), (tmp_path / "there", ["--server", server])]:
        folder.mkdir()
        outputs = ["-o", folder / "out.onnx", "--split", folder / "split"]
        tacctl("partition", source, *chip, *flags, *outputs, "--report", folder / "report.html")
    assert contents(tmp_path / "here") == contents(tmp_path / "there")


def test_explain_names_the_node_and_the_reason(chip, tmp_path):
    source = saved(sample("convolutions"), tmp_path / "in.onnx")
    write_profile(chip[1], device("GPU", ["onnx.Conv"], rules='execution_provider: "Test"'))
    ops = json.loads(tacctl("explain", source, *chip, "--json").stdout)["graphs"][0]["ops"]
    assert [op["source"].get("index", 0) for op in ops] == list(range(7))
    assert [op["type"] for op in ops if op["device"] == "GPU"] == ["onnx.Conv"] * 2
    assert ops[-1]["choices"][1]["refusals"]
    assert "Softmax" in refusal("partition", source, *chip, "--pin", "type:softmax=GPU")


def test_a_saved_plan_is_applied(chip, tmp_path):
    source, plan = saved(sample("attention"), tmp_path / "in.onnx"), tmp_path / "plan.json"
    first, second = tmp_path / "first.onnx", tmp_path / "second.onnx"
    tacctl("partition", source, *chip, "--pin", "type:Softmax=CPU", "--plan", plan, "-o", first)
    tacctl("partition", source, *chip, "--apply", plan, "-o", second)
    assert onnx.load(first).graph == onnx.load(second).graph
    tacctl("diff", first, second, "--gate-moved", 0)


def test_compare_and_batch(tmp_path):
    for name in SAMPLES:
        saved(sample(name), tmp_path / "in" / f"{name}.onnx")
    tacctl("batch", tmp_path / "in", "-o", tmp_path / "out", "--write", "model,split,report")
    for name in SAMPLES:
        onnx.checker.check_model(tmp_path / "out" / f"{name}.onnx")
    table = tacctl("compare", tmp_path / "in/convolutions.onnx", "--profiles", "pixel4,galaxy_s25")
    rows = table.stdout.splitlines()[1:3]
    assert all(" 100% " in row for row in rows), "costs that were fitted to LiteRT are estimates"
