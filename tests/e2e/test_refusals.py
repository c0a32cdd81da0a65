"""A refusal states all that the device would have allowed."""

from harness.builder import Model, table
from harness.explaining import choice_of, explanation_of, ops_of
from harness.programs import tacctl
from harness.shared import SHARED, needs_shared


def test_the_allowed_types_include_those_of_the_op(tmp_path):
    model = Model()
    g = model.main
    g.returns(g.op("CAST", [g.input([4], "INT64")], g.tensor([4])))
    [cast] = ops_of(explanation_of(model.save(tmp_path / "m.tflite")))
    assert "must be one of f32, f16, i8, u8, bool, i32" in str(choice_of(cast, "GPU"))


@needs_shared
def test_the_allowed_types_of_a_field_case():
    printed = tacctl("explain", SHARED / "field_cases" / "cast_int64.tflite", "--op", "index:5")
    assert "f32, f16, i8, u8, bool, i32" in printed.stdout


def test_a_limit_that_holds_for_some_ops_says_for_which(tmp_path):
    model = Model()
    g = model.main
    window = table("Pool2DOptions", strideW=1, strideH=1, filterWidth=13, filterHeight=1)
    g.returns(g.op("MAX_POOL_2D", [g.input([1, 16, 16, 4], "INT8")], options=window, version=2))
    [pool] = ops_of(explanation_of(model.save(tmp_path / "m.tflite")))
    assert "is 13, and must be at most 12 when padding is SAME" in str(choice_of(pool, "DSP"))
