"""Public models and samples, through every path, judged by independent checkers too."""

import csv
import json
import subprocess

import numpy as np
import pytest

from harness.fields import assert_same_fields
from harness.programs import BIN, offloaded, plan_of, problem_of, tacctl
from harness.running import Reference, WholeModel, check_forms, write_forms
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


@needs_shared
def test_search_meets_the_best_known_latencies():
    checker, proven, gaps = shared_tool("check_plan"), 0, []
    with open(SHARED / "problems" / "best_known.tsv") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        path = SHARED / "problems" / row["problem"]
        plan = json.loads(tacctl("solve", path).stdout)
        latency, known = sum(checker.check(checker.load(path), plan)), float(row["best_known_us"])
        assert latency <= 1.002 * known + 0.005, row["problem"]
        assert plan["lower_bound_us"] <= known + 0.01, row["problem"]
        proven += plan["optimal"]
        gaps.append(1 - plan["lower_bound_us"] / latency)
    assert proven >= 0.95 * len(rows)
    assert sum(gaps) / len(gaps) <= 0.005


# The most that a whole model's outputs may move under classic's float alternatives, in steps.
FLOAT_ALTERNATIVE_STEPS = 16


def steps_between(original, written):
    """The largest difference of an output, where a float's step is 1/255 of its output's range."""
    model, steps = WholeModel(written), []
    for key, inputs, outputs, _ in Reference(original).calls:
        for name, got in model.run(key, inputs)[0].items():
            want = np.float64(outputs[name])
            step = np.ptp(want) / 255 if got.dtype.kind == "f" else 1
            steps.append(np.abs(want - got).max() / (step or 1))
    return max(steps, default=0)


@each_shared("models/*.tflite", "hard_cases/*.tflite", "hard_cases/*.mlir")
def test_rewrites_keep_the_outputs_on_every_profile(path, tmp_path):
    original, written = tmp_path / "original.tflite", tmp_path / "written.tflite"
    tacctl("convert", path, "-o", original)
    checker = shared_tool("same_outputs")
    commands = [[BIN / "tac-translate", path, "-device-specs=GPU,CPU"]]
    for line in tacctl("profiles").stdout.splitlines():
        commands.append([BIN / "tacctl", "partition", path, "--profile", line.split()[0]])
    for command in commands:
        subprocess.run([*command, "-o", written], check=True, capture_output=True)
        rewrites = json.loads(tacctl("show", written, "--json").stdout)["rewrites"]
        if any(rewrite["inexact"] for rewrite in rewrites):
            assert {step for r in rewrites for step in r["steps"]} >= {"quantized_to_float"}
            print("checking", command[0].name, steps_between(original, written))
            assert steps_between(original, written) <= FLOAT_ALTERNATIVE_STEPS
        else:
            assert checker.main(original, written) in (0, 3)
