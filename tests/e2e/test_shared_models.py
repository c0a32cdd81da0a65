"""Public models and samples, through every path, judged by independent checkers too."""

import csv
import json
import subprocess

import pytest

from harness.builder import load, save
from harness.fields import assert_same_fields
from harness.programs import BIN, offloaded, plan_of, problem_of, tacctl
from harness.running import Reference, WholeModel, check_forms, steps_by_op, write_forms
from harness.shared import SHARED, each_shared, needs_shared, shared_tool


@each_shared("models/*.tflite", "mlir/tfl_samples/*.mlir", "hard_cases/*.mlir")
def test_partitions_into_a_module_that_parses_again(path, tmp_path):
    module, plan, problem = (tmp_path / name for name in ("m.mlirbc", "plan.json", "problem.json"))
    checker = shared_tool("check_plan")
    for strategy in ("best", "delegate", "first-fit"):
        flags = ["-o", module, "--plan", plan, "--problem", problem, "--strategy", strategy]
        tacctl("partition", path, *flags)
        checker.check(checker.load(problem), checker.load(plan))

    text, generic = tmp_path / "m.mlir", tmp_path / "generic.mlir"
    tacctl("convert", module, "-o", text)
    tacctl("convert", text, "-o", generic, "--format", "generic")
    command = ["mlir-opt-22", "--allow-unregistered-dialect", generic, "-o", "/dev/null"]
    subprocess.run(command, check=True)
    for graph in json.loads(plan.read_text())["graphs"]:
        for partition in graph["partitions"][:20]:
            assert f"func.func private @{partition['function']}(" in text.read_text()


@each_shared("models/*.tflite", "hard_cases/*.tflite")
def test_conversion_loses_no_field(path, tmp_path):
    copy = tmp_path / "copy.tflite"
    tacctl("convert", path, "-o", copy)
    assert_same_fields(path, copy)
    for between in (tmp_path / "m.mlir", tmp_path / "m.mlirbc"):
        tacctl("convert", path, "-o", between)
        tacctl("convert", between, "-o", tmp_path / "again.tflite")
        assert (tmp_path / "again.tflite").read_bytes() == copy.read_bytes()


@each_shared("models/*.tflite", "hard_cases/*.tflite", "hard_cases/*.mlir")
def test_every_form_gives_the_same_outputs(path, tmp_path):
    copy = tmp_path / "copy.tflite"
    tacctl("convert", path, "-o", copy)
    original = path if path.suffix == ".tflite" else copy
    reference = Reference(original)
    all_forms = [
        write_forms(path, tmp_path / strategy, "--strategy", strategy)
        for strategy in ("best", "first-fit")
    ]
    same_outputs = shared_tool("same_outputs").main
    if not reference.calls:
        assert path.parent.name == "models" and same_outputs(original, copy) == 3
        pytest.skip("the interpreter cannot run the original")

    reference.check(WholeModel(copy))
    assert same_outputs(original, copy) == 0
    for forms in all_forms:
        check_forms(reference, forms)
        for flag in ("-o", "--split", "--composites"):
            assert same_outputs(original, forms[flag]) == 0


@needs_shared
@pytest.mark.parametrize(
    ("name", "devices"),
    [
        ("pose_landmark_full_fp16", {"GPU"}),
        ("mobilenet_v2_224_int8", {"GPU", "DSP"}),
        ("ssd_mobilenet_v1_coco_uint8", {"GPU", "DSP"}),
        ("anomaly_autoencoder_int8", {"CPU"}),
        ("mnist_lstm_f32", {"CPU"}),
    ],
)
def test_cost_decides_where_a_model_runs(name, devices):
    partitions = plan_of(SHARED / "models" / f"{name}.tflite")["graphs"][0]["partitions"]
    there = sum(len(p["ops"]) for p in partitions if p["device"] in devices)
    assert there > 0.5 * sum(len(p["ops"]) for p in partitions)


@each_shared("models/*flex.tflite", "models/*edgetpu.tflite", "models/audio_preprocessor*")
def test_unknown_custom_ops_stay_on_the_host(path):
    ops = problem_of(path)["graphs"][0]["ops"]
    custom = {index for index, op in enumerate(ops) if op["type"].startswith("custom:")}
    moved = {op for _, own in offloaded(plan_of(path, "--strategy", "first-fit")) for op in own}
    assert custom and not custom & moved


def gaps_to_the_bound(table, column):
    """Solves each problem of a table, and checks its plan and bound against the known latency."""
    checker, gaps = shared_tool("check_plan"), []
    with open(table) as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        path = table.parent / row["problem"]
        plan = json.loads(tacctl("solve", path).stdout)
        latency, known = sum(checker.check(checker.load(path), plan)), float(row[column])
        assert latency <= 1.002 * known + 0.005, row["problem"]
        assert plan["lower_bound_us"] <= known + 0.01, row["problem"]
        gaps.append(0 if plan["optimal"] else 1 - plan["lower_bound_us"] / latency)
    return gaps


@needs_shared
def test_search_meets_the_best_known_latencies():
    gaps = gaps_to_the_bound(SHARED / "problems" / "best_known.tsv", "best_known_us")
    assert gaps.count(0) >= 0.95 * len(gaps)
    assert max(gaps) <= 0.01


@needs_shared
def test_search_solves_wide_graphs_and_tight_limits():
    gaps = gaps_to_the_bound(SHARED / "hard_problems" / "known.tsv", "known_us")
    assert sum(gaps) / len(gaps) <= 0.005
    assert max(gaps) <= 0.02


@needs_shared
def test_a_pin_and_a_large_least_partition_get_a_plan():
    model = SHARED / "models" / "ssd_mobilenet_v3_int8.tflite"
    plan = plan_of(model, "--pin", "index:31=DSP", "--min-ops", "DSP=100")
    on_dsp = [ops for device, ops in offloaded(plan) if device == "DSP"]
    assert any(31 in ops for ops in on_dsp)
    assert all(len(ops) >= 100 for ops in on_dsp)
    assert plan["lower_bound_us"] >= 0.97 * plan["predicted_us"]


@each_shared("models/*.tflite", "hard_cases/*.tflite", "hard_cases/*.mlir")
def test_rewrites_keep_the_outputs_on_every_profile(path, tmp_path):
    original, written = tmp_path / "original.tflite", tmp_path / "written.tflite"
    tacctl("convert", path, "-o", original)
    commands = {"tac-translate": [BIN / "tac-translate", "-device-specs=GPU,CPU"]}
    for name, *_ in map(str.split, tacctl("profiles").stdout.splitlines()):
        commands[name] = [BIN / "tacctl", "partition", "--profile", name]

    def inexact_ops(command, model):
        subprocess.run([*command, model, "-o", written], check=True, capture_output=True)
        rewrites = json.loads(tacctl("show", written, "--json").stdout)["rewrites"]
        return {rewrite["name"] for rewrite in rewrites if rewrite["inexact"]}

    for name, command in commands.items():
        if not inexact_ops(command, original):
            assert shared_tool("same_outputs").main(original, written) in (0, 3)
            continue
        assert name in ("tac-translate", "classic")
        model = load(original)
        for index, tensor in enumerate(model.subgraphs[0].tensors):
            tensor.name = f"t{index}"
        numbered = save(model, tmp_path / "numbered.tflite")
        names = inexact_ops(command, numbered)
        if calls := Reference(written).calls:
            assert steps_by_op(numbered, calls[0][3], names, tmp_path) <= 1
        else:
            assert not Reference(original).calls


@each_shared("models/*.tflite")
def test_tacs_own_pipeline_keeps_the_outputs_of_a_float_model(path, tmp_path):
    module, placed, written = (tmp_path / name for name in ("a.mlirbc", "b.mlirbc", "c.tflite"))
    passes = [
        "-tfl-target-annotation=device-specs=GPU",
        "-tfl-raise-target-subgraphs",
        "-tfl-fold-constants-to-subgraph",
        "-tfl-get-alternative-subgraph=device-specs=GPU",
        "-tfl-compute-cost",
        "-tfl-pick-subgraphs",
    ]
    tacctl("convert", path, "-o", module)
    subprocess.run([BIN / "tac-opt", module, *passes, "-emit-bytecode", "-o", placed], check=True)
    tacctl("convert", placed, "-o", written)
    # A quantized one may have taken a float alternative, but must still run.
    if any(
        "QUANTIZED" in p["inference_type"]
        for p in plan_of(path, "--devices", "CPU")["graphs"][0]["partitions"]
    ):
        assert bool(Reference(written).calls) == bool(Reference(path).calls)
    else:
        assert shared_tool("same_outputs").main(path, written) in (0, 3)
