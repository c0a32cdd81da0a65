"""Delegates that refuse an op, fail to load, or give wrong values."""

import json
import re

import numpy as np
import pytest

from harness.builder import Model, table
from harness.explaining import choice_of, explanation_of, ops_of
from harness.models import chain
from harness.programs import offloaded, plan_of, problem_of, refusal, tacctl
from harness.shared import SHARED, needs_shared

CHIP = """
devices { name: "CPU" kernels { fixed_us: 100 } }
devices {
  name: "GPU"
  kernels { fixed_us: 1 }
  handover { launch_us: 10 }
  support {
    runtime: "%s"
    ops { op: ["tanh", "abs", "neg", "exp"] }
    ops { op: "abs" outcome: OUTCOME_FAILS evidence: EVIDENCE_RUN reason: "no shader" }
    ops { op: "neg" outcome: OUTCOME_WRONG evidence: EVIDENCE_SOURCE reason: "lost sign" }
    ops { op: "exp" outcome: OUTCOME_WRONG evidence: EVIDENCE_PHONE only_on: "LiteRT 1.0" }
    ops { op: "cos" outcome: OUTCOME_FAILS even_if_refused: true }
  }
}
"""


@pytest.fixture
def on_chip(tmp_path):
    """Flags for a row of ops, on a GPU that takes TANH, fails on ABS, and is wrong on NEG."""

    def flags(*ops, runtime="LiteRT 2.0"):
        (tmp_path / "chip.textproto").write_text(CHIP % runtime)
        return [chain(*ops).save(tmp_path / "m.tflite"), "--profile", tmp_path / "chip.textproto"]

    return flags


def baselines(plan):
    return {b["strategy"]: (round(b["predicted_us"]), b.get("device")) for b in plan["baselines"]}


@pytest.mark.parametrize("strategy", ["best", "first-fit"])
@pytest.mark.parametrize("op", ["ROUND", "ABS", "NEG"])
def test_a_plan_avoids_all_three_outcomes(on_chip, op, strategy):
    plan = plan_of(*on_chip("TANH", op, "TANH"), "--strategy", strategy)
    assert offloaded(plan) == [("GPU", [0]), ("GPU", [2])]


@pytest.mark.parametrize("op", ["ABS", "COS"])
def test_a_delegate_that_fails_offloads_nothing_and_is_no_stock_setting(on_chip, op):
    run = tacctl("partition", *on_chip("TANH", "TANH", op), "--strategy=delegate", "--plan", "-")
    plan = json.loads(run.stdout)
    assert offloaded(plan) == []
    assert baselines(plan)["delegate"] == (300, "GPU") and baselines(plan)["stock"] == (300, "CPU")
    assert "warning: the stock GPU delegate fails to load this model, because of op 2" in run.stderr


def test_a_fault_outside_the_chosen_partition_does_no_harm_and_is_not_advised(on_chip, tmp_path):
    flags = on_chip("TANH", "TANH", "TANH", "ROUND", "ABS", "TANH")
    plan = plan_of(*flags, "--strategy", "delegate")
    assert offloaded(plan) == [("GPU", [0, 1, 2])] and plan["delegate_faults"] == []
    printed = tacctl("partition", *flags, "-o", tmp_path / "out.tflite").stdout
    assert "Closest is the GPU delegate with max_delegated_partitions=1" in printed


def test_a_delegate_that_is_wrong_counts_with_a_warning(on_chip, tmp_path):
    flags = on_chip("TANH", "NEG", "TANH")
    plan = plan_of(*flags)
    assert baselines(plan)["stock"] == baselines(plan)["delegate"] == (13, "GPU")
    assert baselines(plan)["best"][0] == 122 and plan["optimal"]
    run = tacctl("partition", *flags, "-o", tmp_path / "out.tflite")
    assert run.stdout.startswith("The fastest stock setting, the GPU delegate, gives wrong values")
    assert "Closest is no delegate" in run.stdout
    assert re.search("warning: .* wrong values in 1 op, first in op 1 .*lost sign", run.stderr)


def test_the_plan_of_a_wrong_delegate_claims_no_bound(on_chip):
    plan = plan_of(*on_chip("TANH", "NEG", "TANH"), "--strategy", "delegate")
    assert offloaded(plan) == [("GPU", [0, 1, 2])] and not plan["optimal"]
    assert baselines(plan)["best"][0] == baselines(plan)["first-fit"][0] == 122


@pytest.mark.parametrize("op", ["ABS", "NEG", "COS"])
def test_an_exported_problem_keeps_the_faults(on_chip, op, tmp_path):
    flags = on_chip("TANH", op, "TANH")
    (tmp_path / "problem.json").write_text(json.dumps(problem_of(*flags)))
    solved = json.loads(tacctl("solve", tmp_path / "problem.json").stdout)
    assert baselines(solved) == baselines(plan_of(*flags)) and len(solved["delegate_faults"]) == 1


def test_explain_gives_the_outcome_the_evidence_and_the_version(on_chip):
    flags = on_chip("ROUND", "ABS", "NEG")
    found = [choice_of(op, "GPU")["objections"][0] for op in ops_of(explanation_of(*flags))]
    assert [(o["outcome"], o["evidence"], o["runtime"]) for o in found] == [
        ("OUTCOME_REFUSES", "EVIDENCE_UNSPECIFIED", "LiteRT 2.0"),
        ("OUTCOME_FAILS", "EVIDENCE_RUN", "LiteRT 2.0"),
        ("OUTCOME_WRONG", "EVIDENCE_SOURCE", "LiteRT 2.0"),
    ]
    printed = tacctl("explain", *flags).stdout
    assert re.search(r"fails to load: no shader \(here .*\) \[run, LiteRT 2.0\]", printed)
    assert re.search(r"wrong values: lost sign .* \[read in source, LiteRT 2.0\]", printed)


@pytest.mark.parametrize(("runtime", "ops"), [("LiteRT 2.0", 1), ("litert 1.0", 0), ("1.0", 0)])
def test_a_fault_from_a_phone_holds_for_its_version_only(on_chip, runtime, ops):
    assert len(offloaded(plan_of(*on_chip("EXP", runtime=runtime)))) == ops


def test_a_bad_expression_is_refused_with_its_place(tmp_path):
    (tmp_path / "chip.textproto").write_text("""inherits: "pixel4"
        devices { name: "GPU" support { ops { when { expression: "in0.size > 1" } } } }""")
    message = refusal("profiles", tmp_path / "chip.textproto")
    assert "chip.textproto:2: column 5" in message and "'size' is no property" in message


def test_an_op_with_constant_operands_is_placed(tmp_path):
    model = Model()
    g = model.main
    row, shape = g.constant(np.ones([1, 1, 4], np.float32)), g.ints([1, 2, 4])
    spread = g.op("BROADCAST_TO", [row, shape], g.tensor([1, 2, 4]))
    g.returns(g.binary("ADD", g.input([1, 2, 4]), spread))
    plan = plan_of(model.save(tmp_path / "m.tflite"), "--devices=GPU", "--strategy=first-fit")
    partitions = plan["graphs"][0]["partitions"]
    assert [(p["device"], p["ops"]) for p in partitions] == [("CPU", [0]), ("GPU", [1])]


def test_a_shape_that_is_known_before_the_run_does_not_stop_the_delegate(tmp_path):
    def faults(shape_of):
        model = Model()
        g = model.main
        x = g.input([1, 8])
        filled = g.op("FILL", [shape_of(g, x), g.constant(np.float32(1))], g.tensor([1, 8]))
        g.returns(g.binary("ADD", x, filled))
        return plan_of(model.save(tmp_path / "m.tflite"), "--devices=GPU")["delegate_faults"]

    options = table("ShapeOptions", outType=2)
    assert not faults(lambda g, x: g.op("SHAPE", [x], g.tensor([2], "INT32"), options))
    assert faults(lambda g, x: g.input([2], "INT32"))[0]["fails_to_load"]


@pytest.mark.parametrize(
    ("rule_set", "advice"),
    [
        ("gpu_delegate", "max_delegated_partitions=2.\nThat option is in TfLiteGpuDelegateOptions"),
        ("gpu_accelerator", "Closest is the GPU delegate: predicted"),
    ],
)
def test_the_advice_names_only_options_that_the_delegate_has(rule_set, advice, tmp_path):
    (tmp_path / "chip.textproto").write_text(f"""devices {{ name: "CPU" kernels {{ fixed_us: 9 }} }}
        devices {{ name: "GPU" kernels {{ fixed_us: 1 }} support {{ rule_set: "{rule_set}" }} }}""")
    model = chain("TANH", "LOG_SOFTMAX", "TANH").save(tmp_path / "m.tflite")
    flags = ["--profile", tmp_path / "chip.textproto", "-o", tmp_path / "out.tflite"]
    assert advice in tacctl("partition", model, *flags).stdout


FIELD_CASES = {
    "matmul_transposed": "OUTCOME_WRONG",
    "matmul_constant_left": "OUTCOME_FAILS",
    "concat_constant_rank3": "OUTCOME_FAILS",
    "slice_rank3_first_axis": "OUTCOME_FAILS",
    "fc_flattens_input": "OUTCOME_FAILS",
    "scalar_tensor": "OUTCOME_FAILS",
    "same_operand_twice": "OUTCOME_FAILS",
    "cast_uint8": "OUTCOME_REFUSES",
    "select_rank2": "OUTCOME_REFUSES",
    "opengl_transpose": "OUTCOME_FAILS",
}


@needs_shared
@pytest.mark.parametrize("case", FIELD_CASES)
def test_field_cases_that_the_gpu_delegate_cannot_run(case, tmp_path):
    folder = SHARED / "field_cases"
    profile = folder / "opengl.textproto" if "opengl" in case else "pixel4"
    flags = [folder / f"{case}.mlir", "--profile", profile, "--no-rewrites"]
    explanation = explanation_of(*flags)
    faulty = [op for op in ops_of(explanation) if choice_of(op, "GPU")["objections"]]
    assert faulty and all(op["device"] == "CPU" for op in faulty)
    assert choice_of(faulty[0], "GPU")["objections"][0]["outcome"] == FIELD_CASES[case]
    faults = [fault["fails_to_load"] for fault in explanation["plan"]["delegate_faults"]]
    expected = {"OUTCOME_REFUSES": [], "OUTCOME_FAILS": [True], "OUTCOME_WRONG": [False]}
    assert faults == expected[FIELD_CASES[case]]
    printed = tacctl("partition", *flags, "-o", tmp_path / "out.tflite").stdout
    assert not faults or "follows this plan if you apply the GPU" not in printed


@needs_shared
def test_no_stock_delegate_makes_the_cut_between_batch_sizes(tmp_path):
    folder = SHARED / "field_cases"
    flags = ["--profile", folder / "opengl.textproto", "-o", tmp_path / "out.tflite"]
    printed = tacctl("partition", folder / "mixed_batch.mlir", *flags).stdout
    assert "would not follow this plan" in printed and "GPU delegate fails to load" in printed


@needs_shared
@pytest.mark.parametrize("pooling", ["CPU", "GPU"])
@pytest.mark.parametrize("unpooling", ["CPU", "GPU"])
def test_pooling_indices_that_change_device_get_a_warning(pooling, unpooling):
    pins = [
        f"--pin=type:custom:MaxPoolingWithArgmax2D={pooling}",
        f"--pin=type:custom:MaxUnpooling2D={unpooling}",
    ]
    warnings = tacctl("partition", SHARED / "models" / "hair_segmentation.tflite", *pins).stderr
    assert ("encode them differently" in warnings) == (pooling != unpooling)
