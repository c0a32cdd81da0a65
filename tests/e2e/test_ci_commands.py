"""tacctl in scripts: gates, diff, compare and batch."""

import json
import shutil

import numpy as np
import pytest
from ai_edge_litert import model_runtime_info_pb2 as runtime

from harness import models
from harness.builder import Model, load, schema
from harness.explaining import blocked_chain
from harness.programs import EXAMPLES, contents, plan_of, refusal, tacctl
from harness.shared import each_shared
from harness.terminal import on_terminal

CLASSIFIER = EXAMPLES / "classifier.mlir"
NAMES = {code: name for name, code in vars(schema.BuiltinOperator).items() if name.isupper()}


@pytest.mark.parametrize(
    ("gate", "status", "message"),
    [
        ("--gate-latency=0.63ms", 0, ""),
        ("--gate-latency=620 US", 4, "the predicted latency is 624.0 us, 4.0 us over the budget"),
        ("--gate-partitions=2", 0, ""),
        ("--gate-partitions=1", 4, "it has 2 accelerator partitions, and may have 1"),
        ("--gate-offloaded=57%", 0, ""),
        ("--gate-offloaded=58%", 4, "it offloads 4 of 7 ops (57.1%), and must offload 58.0%"),
        ("--gate-latency=5", 2, "'5' is not a time with a unit"),
        ("--gate-latency=1,5ms", 2, "is not a time"),
        ("--gate-offloaded=0.8", 2, "is not a percentage"),
        ("--gate-offloaded=120%", 2, "at most 100%"),
        ("--gate-partitions=-1", 2, "--gate-partitions"),
    ],
)
def test_gates(gate, status, message, tmp_path):
    report = tmp_path / "report.html"
    flags = [*blocked_chain(tmp_path), gate, "--report", report]
    for command in ("partition", "explain"):
        assert message in tacctl(command, *flags, status=status).stderr
    assert report.exists() == (status != 2)


def test_an_empty_gate_is_not_an_open_one():
    for gate in ("--gate-latency", "--gate-partitions", "--gate-offloaded"):
        assert "empty" in refusal("partition", CLASSIFIER, gate, "", status=2)


def test_a_host_of_another_name_is_not_an_accelerator(tmp_path):
    flags = blocked_chain(tmp_path)
    flags[2].write_text(flags[2].read_text().replace("CPU", "BIG"))
    tacctl("partition", *flags, "--gate-partitions", "2")


def test_diff_of_two_plans(tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.tflite"
    tacctl("partition", *blocked_chain(tmp_path, ["*"]), "--plan", old)
    old.write_text(old.read_text(), "utf-8-sig", newline="\r\n")
    tacctl("partition", *blocked_chain(tmp_path), "-o", new)
    printed = tacctl("diff", old, new).stdout
    assert "GPU -> CPU: 3 ops of graph 'main': 2-3, 6" in printed and "+273.7%" in printed
    found = json.loads(tacctl("diff", new, old, "--json").stdout)
    assert found["moves"] == [{"graph": "main", "from": "CPU", "to": "GPU", "ops": [2, 3, 6]}]
    assert (found["first"]["partitions"], found["second"]["partitions"]) == (2, 1)

    assert "same device" in tacctl("diff", new, new, "--gate-moved=0", "--gate-slowdown=0%").stdout
    tacctl("diff", new, old, "--gate-slowdown=0%", "--gate-moved=3", "--gate-partitions=1")
    for gate in ("--gate-slowdown=273%", "--gate-moved=2", "--gate-partitions=1"):
        assert "gate failed" in refusal("diff", old, new, gate, status=4)


def test_diff_of_other_models_compares_only_totals(tmp_path):
    tacctl("partition", *blocked_chain(tmp_path), "--plan", tmp_path / "a")
    tacctl("partition", CLASSIFIER, "--explanation", tmp_path / "b")
    files = [tmp_path / "a", tmp_path / "b"]
    assert "has 7 ops in the first and 10 in the second" in tacctl("diff", *files).stdout
    assert "cannot be counted" in refusal("diff", *files, "--gate-moved=99", status=4)


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"{}", "has no graph"), (b'{"graphs": 1}', "not valid JSON"), (b"", "diff takes a plan")],
)
def test_diff_of_what_is_no_plan(data, message, tmp_path):
    (tmp_path / "bad").write_bytes(data)
    assert message in refusal("diff", tmp_path / "bad", tmp_path / "bad")


def record_run(path, *delegated):
    """What benchmark_model writes for a model, given each delegate's name and operators."""
    model, details = load(path), runtime.ModelRuntimeDetails()
    for index, subgraph in enumerate(model.subgraphs):
        graph = details.subgraphs.add(subgraph_id=index, subgraph_type="TFLITE_SUBGRAPH")
        for number, tensor in enumerate(subgraph.tensors):
            buffer = model.buffers[tensor.buffer]
            has_data = buffer.size or (buffer.data is not None and len(buffer.data))
            kind = "kTfLiteMmapRo" if has_data else "kTfLiteArenaRw"
            graph.edges.add(id=number, allocation_type=kind)
        for number, op in enumerate(subgraph.operators):
            code = model.operatorCodes[op.opcodeIndex]
            name = NAMES[max(code.builtinCode, code.deprecatedBuiltinCode)]
            graph.nodes.add(id=number, name=name, inputs=op.inputs, outputs=op.outputs)
    nodes = details.subgraphs[0].nodes
    for name, replaced in delegated:
        delegate = {"delegate_name": name, "tflite_node_ids_replaced": replaced}
        nodes.add(id=len(nodes), name=name, delegate_node_details=delegate)
    path.with_suffix(".pb").write_bytes(details.SerializeToString())
    return path.with_suffix(".pb")


def test_diff_of_a_partitioned_file_and_its_run(tmp_path):
    out = tmp_path / "out.tflite"
    tacctl("partition", *blocked_chain(tmp_path), "-o", out)
    gpu, cpu = "TfLiteGpuDelegateV2", "TfLiteXNNPackDelegate"
    run = record_run(out, (gpu, [0, 1]), (gpu, [4, 5]), (cpu, [2, 3]))
    assert "same device" in tacctl("diff", out, run, "--gate-moved=0").stdout

    run = record_run(out, (gpu, [0, 1]), (cpu, [2, 3, 4]), ("Mine", [6]))
    printed = tacctl("diff", out, run, "--gate-moved=0", status=4).stdout
    assert "GPU -> CPU: 2 ops of graph 'main': 4-5 (2 TANH)" in printed and "CPU -> Mine" in printed
    assert "gpu -> CPU: 1 op" in tacctl("diff", run, out, "--delegate", "mine=gpu").stdout
    assert "no predicted latency" in refusal("diff", out, run, "--gate-slowdown=1%", status=2)
    for count in (6, 8):
        other = record_run(models.chain(*["TANH"] * count).save(tmp_path / "other.tflite"))
        assert "not of one model" in refusal("diff", out, other)


@pytest.mark.parametrize("gpu", ["LITERT_OPENGL", "LITERT_VULKAN", "LITERT_WEBGPU"])
def test_diff_knows_the_device_of_each_litert_delegate(gpu, tmp_path):
    out = tmp_path / "out.tflite"
    tacctl("partition", *blocked_chain(tmp_path), "-o", out)
    run = record_run(out, (gpu, [0, 1]), (gpu, [4, 5]), ("YNNPackDelegate", [2, 3]))
    assert "same device" in tacctl("diff", out, run, "--gate-moved=0").stdout


def test_diff_of_a_plan_and_a_run_of_the_original_skips_constant_ops(tmp_path):
    model = Model()
    g = model.main
    half = g.op("DEQUANTIZE", [g.constant(np.ones(8, np.float16))], g.tensor([8]))
    g.returns(g.op("ABS", [g.binary("ADD", g.input([1, 8]), half)]))
    path, plan = model.save(tmp_path / "m.tflite"), tmp_path / "plan.json"
    tacctl("partition", path, "--pin", "type:add=GPU", "--pin", "type:abs=CPU", "--plan", plan)
    run = record_run(path, ("TfLiteGpuDelegateV2", [0, 1, 2]))
    assert "CPU -> GPU: 1 op of graph 'main': 2 (1 ABS)\n" in tacctl("diff", plan, run).stdout


@each_shared("models/*.tflite")
def test_diff_lines_up_a_public_model_with_a_run_on_the_host(path, tmp_path):
    original, out, plan = tmp_path / "in.tflite", tmp_path / "out.tflite", tmp_path / "plan.json"
    shutil.copy(path, original)
    tacctl("partition", original, "--strategy", "first-fit", "--plan", plan)
    tacctl("partition", original, "--strategy", "first-fit", "-o", out)
    for planned, model in ((plan, original), (out, out)):
        found = json.loads(tacctl("diff", planned, record_run(model), "--json").stdout)
        assert found["moved_ops"] == found["first"]["offloaded_ops"]
        assert found["first"]["ops"] == found["second"]["ops"] > 0 and not found["not_compared"]


def test_one_model_on_several_profiles(server):
    rows = json.loads(tacctl("compare", CLASSIFIER, "--json").stdout)
    assert {"pixel3", "pixel4", "galaxy_s24"} <= {row["profile"] for row in rows}
    for row in rows:
        assert (
            row["predicted_us"] == plan_of(CLASSIFIER, "--profile", row["profile"])["predicted_us"]
        )
    assert (
        tacctl("compare", CLASSIFIER, "--server", server).stdout
        == tacctl("compare", CLASSIFIER).stdout
    )

    flags = ["compare", CLASSIFIER, "--gate-latency", "10ms", "--profiles"]
    lines = tacctl(*flags, "pixel3, pixel4", status=4).stdout.splitlines()
    assert ["gate failed" in line for line in lines[1:]] == [True, False]
    result = tacctl(*flags, "pixl4,pixel3", status=1)
    assert "did you mean 'pixel4'?" in result.stderr and "pixel3" in result.stdout


@pytest.fixture
def farm(tmp_path):
    """A folder of three good models, two with one name, and a bad one."""
    for name, count in (("a", 2), ("b", 3)):
        (tmp_path / "in" / name).mkdir(parents=True)
        models.chain(*["TANH"] * count).save(tmp_path / "in" / name / "m.tflite")
    shutil.copy(CLASSIFIER, tmp_path / "in")
    (tmp_path / "in" / "a" / "bad.tflite").write_bytes(b"\x1c\0\0\0TFL3")
    (tmp_path / "in" / "notes.txt").write_text("no model")
    return tmp_path


def test_a_batch_gives_the_bytes_of_single_runs_despite_a_bad_model(farm, server):
    flags = ["--write", "model,plan,report,split"]
    result = tacctl("batch", "in", "-o", "out", "-j", "3", *flags, status=1, cwd=farm)
    names = ["a/bad.tflite", "a/m.tflite", "b/m.tflite", "classifier.mlir"]
    assert [line.split()[0] for line in result.stdout.splitlines()[1:]] == [
        f"in/{n}" for n in names
    ]
    assert result.stderr.startswith("tacctl: error: in/a/bad.tflite: the file is truncated")
    assert result.stderr.endswith("1 of 4 models failed\n") and "\r" not in result.stderr
    for name in names[1:]:
        one = f"one/{name}"
        outputs = [
            "--plan",
            f"{one}.plan.json",
            "--report",
            f"{one}.html",
            "--split",
            f"{one}.split",
        ]
        tacctl("partition", f"in/{name}", "-o", one, *outputs, cwd=farm)
    assert contents(farm / "out") == contents(farm / "one")
    tacctl("batch", "in", "-o", "remote", *flags, "--server", server, status=1, cwd=farm)
    assert contents(farm / "remote") == contents(farm / "one")


def test_a_batch_from_a_list_as_windows_saves_it(farm):
    lines = "in/a/m.tflite \n\nin/classifier.mlir\nin/a/m.tflite\n"
    (farm / "list").write_text(lines, "utf-8-sig", newline="\r\n")
    flags = ["-o", "out", "--format", "tflite", "--gate-offloaded", "50%", "--json"]
    rows = json.loads(tacctl("batch", "@list", *flags, status=4, cwd=farm).stdout)
    assert [(row["ops"], "error" in row) for row in rows] == [(2, True), (10, False)]
    assert sorted(map(str, contents(farm / "out"))) == ["a/m.tflite", "classifier.tflite"]


def test_a_batch_never_reads_or_replaces_its_own_outputs(farm):
    before = contents(farm)
    assert "would be overwritten" in refusal("batch", "in", "-o", "in", status=2, cwd=farm)
    assert "did you mean 'plan'?" in refusal(
        "batch", "in", "-o", "o", "--write=plans", status=2, cwd=farm
    )
    assert contents(farm) == before
    for _ in range(2):
        assert (
            len(tacctl("batch", ".", "-o", "out", cwd=farm / "in" / "b").stdout.splitlines()) == 2
        )


def test_a_batch_shows_progress_only_on_a_terminal(farm):
    assert "#] 4 of 4\r" in on_terminal("batch", farm / "in")
