"""A loop whose trip count is a constant is priced at that count."""

import pytest

from harness import models
from harness.builder import Model
from harness.programs import plan_of, problem_of
from harness.shared import SHARED, needs_shared

ASSUMED = 77
INT, BOOL, DATA = "tensor<i32>", "tensor<i1>", "tensor<4xf32>"


def trips(path):
    """How often the graph with the tanh runs; None if that is assumed."""
    flags = ("--trip-count", ASSUMED)
    graphs = problem_of(path, *flags)["graphs"]
    (runs,) = [
        graph.get("runs", 1)
        for graph in graphs
        if any("tanh" in op["type"].lower() for op in graph.get("ops", []))
    ]
    notes = " ".join(plan_of(path, *flags).get("assumptions", []))
    assert (f"{ASSUMED} trips" in notes) == (runs % ASSUMED == 0 and runs > 0)
    return None if runs == ASSUMED else runs


def hlo_loop(first, comparison, bound, step, dialect="stablehlo", work=None):
    """`first` and `bound` are numbers, or None for an argument. `step` yields the next counter."""

    def value(name, number):
        source = f"negate %n : {INT}" if number is None else f"constant dense<{number}> : {INT}"
        return f"%{name} = {dialect}.{source}"

    return f"""func.func @main(%x: {DATA}, %n: {INT}) -> {DATA} {{
      {value("first", first)}
      {value("bound", bound)}
      {value("one", 1)}
      {value("three", 3)}
      %r:2 = {dialect}.while(%i = %first, %v = %x) : {INT}, {DATA} cond {{
        %more = {dialect}.compare {comparison} : ({INT}, {INT}) -> {BOOL}
        {dialect}.return %more : {BOOL}
      }} do {{
        %next = {dialect}.{step} : {INT}
        {work or f"%y = {dialect}.tanh %v : {DATA}"}
        {dialect}.return %next, %y : {INT}, {DATA}
      }}
      return %r#1 : {DATA}
    }}"""


@pytest.mark.parametrize(
    ("first", "comparison", "bound", "step", "want"),
    [
        (0, "LT, %i, %bound", 24, "add %i, %one", 24),
        (2, "LT, %i, %bound", 12, "add %three, %i", 4),
        (0, "LE, %i, %bound", 6, "add %i, %three", 3),
        (0, "GT, %bound, %i", 5, "add %i, %one", 5),
        (9, "GE, %i, %bound", 0, "subtract %i, %three", 4),
        (9, "NE, %i, %bound", 0, "subtract %i, %three", 3),
        (5, "LT, %i, %bound", 5, "add %i, %one", 0),
        (8, "NE, %i, %bound", 0, "subtract %i, %three", None),
        (0, "LT, %i, %bound", 5, "subtract %i, %one", None),
        (1, "LT, %i, %bound", 99, "multiply %i, %three", None),
        (1, "LT, %i, %bound", 99, "add %i, %i", None),
        (0, "LT, %i, %bound", 5, "add %i, %n", None),
        (0, "LT, %i, %bound", None, "add %i, %one", None),
        (None, "LT, %i, %bound", 5, "add %i, %one", None),
    ],
)
def test_hlo_counters(first, comparison, bound, step, want, tmp_path):
    for dialect in ("stablehlo", "mhlo"):
        (tmp_path / "m.mlir").write_text(hlo_loop(first, comparison, bound, step, dialect))
        assert trips(tmp_path / "m.mlir") == want


def test_a_known_loop_inside_an_unknown_one(tmp_path):
    inner = f"""%k, %y = stablehlo.while(%j = %one, %w = %v) : {INT}, {DATA} cond {{
        %again = stablehlo.compare LT, %j, %three : ({INT}, {INT}) -> {BOOL}
        stablehlo.return %again : {BOOL}
      }} do {{
        %after = stablehlo.add %j, %one : {INT}
        %z = stablehlo.tanh %w : {DATA}
        stablehlo.return %after, %z : {INT}, {DATA}
      }}"""
    source = hlo_loop(0, "LT, %i, %bound", None, "add %i, %one", work=inner)
    (tmp_path / "m.mlir").write_text(source)
    assert trips(tmp_path / "m.mlir") == 2 * ASSUMED


def test_a_tflite_loop(tmp_path):
    g = Model().main
    g.returns(models.add_loop(g, g.input([4]), 13, lambda body, x: body.op("TANH", [x])))
    assert trips(g.model.save(tmp_path / "m.tflite")) == 13


@pytest.mark.parametrize(("most", "want"), [(100, 6), (4, 4)])
def test_tensorflow_passes_its_bounds_through_the_loop(most, want, tmp_path):
    types = f"{INT}, {INT}, {DATA}"
    arguments = f"%i: {INT}, %limit: {INT}, %x: {DATA}"

    def constant(number):
        return f'"tf.Const"() {{value = dense<{number}> : {INT}}} : () -> {INT}'

    (tmp_path / "m.mlir").write_text(f"""
    func.func @main(%x: {DATA}) -> {DATA} {{
      %zero = {constant(0)}
      %six = {constant(6)}
      %r:3 = "tf.While"(%zero, %six, %x) {{cond = @cond, body = @body}} : ({types}) -> ({types})
      return %r#2 : {DATA}
    }}
    func.func private @cond({arguments}) -> {BOOL} {{
      %most = {constant(most)}
      %a = "tf.Less"(%i, %most) : ({INT}, {INT}) -> {BOOL}
      %b = "tf.Less"(%i, %limit) : ({INT}, {INT}) -> {BOOL}
      %both = "tf.LogicalAnd"(%a, %b) : ({BOOL}, {BOOL}) -> {BOOL}
      %more = "tf.Identity"(%both) : ({BOOL}) -> {BOOL}
      return %more : {BOOL}
    }}
    func.func private @body({arguments}) -> ({types}) {{
      %one = {constant(1)}
      %next = "tf.AddV2"(%i, %one) : ({INT}, {INT}) -> {INT}
      %same = "tf.Identity"(%limit) : ({INT}) -> {INT}
      %y = "tf.Tanh"(%x) : ({DATA}) -> {DATA}
      return %next, %same, %y : {types}
    }}""")
    assert trips(tmp_path / "m.mlir") == want


@needs_shared
def test_a_scan_over_24_layers_costs_four_times_one_over_6():
    six, many = (plan_of(SHARED / "field_cases" / f"jax_scan{n}.mlir") for n in (6, 24))
    assert many["predicted_us"] == pytest.approx(4 * six["predicted_us"], rel=0.05)
    assert "loop" not in " ".join(many.get("assumptions", []))
