"""`tacctl optimize` and `partition --optimize` as users run them."""

import json

import numpy as np
import pytest
from flatbuffers import flexbuffers

from harness.builder import Model, load, table, weights
from harness.optimizing import assert_same_to_rounding, changes_of, interface_of, optimize
from harness.profiles import device, write_profile
from harness.programs import offloaded, plan_of, refusal, tacctl
from harness.running import Reference, SteppedModel, listed

SHAPE = [1, 64, 64, 32]


def convolutions(g, rng, x, count=2):
    for _ in range(count):
        x = g.conv(x, g.constant(weights(rng, 32, 3, 3, g.shape(x)[3])))
    return x


def saved(model, result, tmp_path):
    model.main.returns(result)
    model.main.export("run")
    model.metadata("notes", b"kept")
    return model.save(tmp_path / "model.tflite")


@pytest.fixture
def blocked(rng, tmp_path):
    """A GPU would take it all, but for a reverse and a mean that it computes wrongly."""
    model = Model()
    g = model.main
    x = g.op("REVERSE_V2", [convolutions(g, rng, g.input(SHAPE)), g.ints([2])])
    operands = [convolutions(g, rng, x, 3), g.ints([3])]
    return saved(
        model, g.op("MEAN", operands, g.tensor(SHAPE[:3]), table("ReducerOptions")), tmp_path
    )


def test_a_model_is_repaired_and_keeps_its_interface(blocked, tmp_path):
    output = tmp_path / "out.tflite"
    optimization = optimize(blocked, output)
    assert changes_of(optimization) == {"keep_reduced_axes", "strides_to_gathers"}
    before, after = (optimization[state]["delegates"][0] for state in ("before", "after"))
    assert (before["wrong_ops"], after["wrong_ops"]) == (1, 0)
    assert after["offloaded_ops"] == optimization["after"]["ops"]
    assert_same_to_rounding(blocked, output)
    assert interface_of(output) == interface_of(blocked)
    # The prediction is that of the file.
    plan = plan_of(output, "--no-rewrites")
    assert plan["predicted_us"] == pytest.approx(optimization["after"]["predicted_us"])
    assert not optimize(output, tmp_path / "again.tflite")["changes"]
    printed = tacctl("optimize", blocked).stdout
    assert "less time than the original" in printed
    assert "1 strides_to_gathers, for the GPU" in printed


def test_partition_compares_with_stock_on_the_model_as_it_came(blocked, tmp_path):
    plain, optimized = (
        plan_of(blocked),
        plan_of(blocked, "--optimize", "--split", tmp_path / "split"),
    )
    assert optimized["predicted_us"] < plain["predicted_us"]
    assert len(offloaded(optimized)) == 1
    stock = [
        next(b for b in plan["baselines"] if b["strategy"] == "stock")
        for plan in (plain, optimized)
    ]
    assert stock[0]["predicted_us"] == stock[1]["predicted_us"]
    key, inputs, outputs, _ = Reference(blocked).calls[0]
    results = SteppedModel(tmp_path / "split").run(key, inputs)[0]
    np.testing.assert_allclose(results["out0"], outputs["out0"], atol=1e-5)


def test_a_plan_of_the_optimized_model_can_be_applied(blocked, tmp_path):
    plan, first, second = (tmp_path / name for name in ("plan.json", "a.mlir", "b.mlir"))
    tacctl("partition", blocked, "--optimize", "--plan", plan, "-o", first)
    tacctl("partition", blocked, "--optimize", "--apply", plan, "-o", second)
    assert first.read_text() == second.read_text()


def test_plain_partition_only_tells_of_the_gain(blocked, tmp_path):
    told, quiet = tmp_path / "told.tflite", tmp_path / "quiet.tflite"
    printed = tacctl("partition", blocked, "-o", told).stdout
    tacctl("partition", blocked, "-o", quiet, "-q")
    assert told.read_bytes() == quiet.read_bytes()
    promised = plan_of(blocked, "--optimize")["predicted_us"]
    assert f"less time: {promised / 1000:.3f} ms." in printed
    optimize(blocked, told)
    assert "--optimize" not in tacctl("partition", told).stdout


def test_fixes_tell_the_optimizer_from_a_new_export(rng, tmp_path):
    model = Model()
    g = model.main
    x = g.op("REVERSE_V2", [convolutions(g, rng, g.input(SHAPE)), g.ints([2])])
    x = g.op("ROUND", [convolutions(g, rng, x)])
    path = saved(model, convolutions(g, rng, x), tmp_path)
    fixes = json.loads(tacctl("explain", path, "--json").stdout)["fixes"]
    assert {name for fix in fixes for name in fix["optimizable_types"]} == {"reverse_v2"}
    assert {name for fix in fixes for name in fix["types_to_export"]} == {"round"}
    printed = tacctl("explain", path, "--summary").stdout
    assert "--optimize deals with: reverse_v2" in printed
    assert "needs a new export: round" in printed
    assert "1 round: it has no kernel" in tacctl("optimize", path).stdout


def test_the_server_gives_the_same_bytes(blocked, server, tmp_path):
    local, remote = tmp_path / "local.tflite", tmp_path / "remote.tflite"
    for command in (["optimize"], ["partition", "--optimize"], ["partition"]):
        here = tacctl(*command, blocked, "-o", local).stdout
        there = tacctl(*command, blocked, "-o", remote, "--server", server).stdout
        assert (here, local.read_bytes()) == (there, remote.read_bytes())


def test_a_step_can_be_skipped(blocked, tmp_path):
    optimization = optimize(
        blocked, tmp_path / "out.tflite", "--skip", " Strides_To_Gathers,fuse_pad,"
    )
    assert changes_of(optimization) == {"keep_reduced_axes"}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["optimize", "--skip", "fuse_pads"], "did you mean 'fuse_pad'?"),
        (["optimize", "--max-growth", "much"], "'much' is not a size"),
        (["optimize", "--max-activation", "-1"], "must be a positive number"),
        (["partition", "--rescale-sums"], "requires --optimize"),
    ],
)
def test_bad_flags(flags, message, blocked, tmp_path):
    assert message in refusal(*flags, blocked, "-o", tmp_path / "out.tflite", status=2)
    assert not (tmp_path / "out.tflite").exists()


def test_growth_is_limited(rng, tmp_path):
    model = Model()
    g = model.main
    wide = g.op(
        "BROADCAST_TO", [g.constant(weights(rng, 1, 32)), g.ints(SHAPE)], g.tensor(SHAPE), version=2
    )
    path = saved(
        model,
        g.op(
            "CONCATENATION",
            [g.input(SHAPE), wide],
            g.tensor([1, 64, 64, 64]),
            table("ConcatenationOptions", axis=3),
        ),
        tmp_path,
    )
    output = tmp_path / "out.tflite"
    assert "fold_constants" in changes_of(optimize(path, output))
    assert output.stat().st_size > 500_000
    assert "fold_constants" not in changes_of(optimize(path, output, "--max-growth", "100kB"))
    assert output.stat().st_size < 100_000


def test_a_given_shape_is_fixed_and_reported(rng, tmp_path):
    model = Model()
    g = model.main
    x = g.input([1, 1, 1, 32], shapeSignature=[1, -1, -1, 32], name="image")
    sizes = g.op("SHAPE", [x], g.tensor([4], "INT32"), table("ShapeOptions", outType=2))
    sizes = g.binary("ADD", sizes, g.ints([0, 0, 0, 0]))
    path = saved(model, convolutions(g, rng, g.op("RESHAPE", [x, sizes])), tmp_path)
    output = tmp_path / "out.tflite"
    assert not optimize(path, output)["notes"]
    assert interface_of(output) == interface_of(path)

    optimization = optimize(path, output, "--input-shape", "image=1x64x64x32")
    assert "'image' is now fixed at 1x64x64x32" in optimization["notes"][0]
    assert optimization["before"]["delegates"][0]["fails_to_load"]
    assert (
        optimization["after"]["delegates"][0]["offloaded_ops"] == optimization["after"]["ops"] == 2
    )
    graph = load(output).subgraphs[0]
    for index in (graph.inputs[0], graph.outputs[0]):
        assert list(graph.tensors[index].shape) == SHAPE
        assert -1 not in listed(graph.tensors[index].shapeSignature)


@pytest.mark.parametrize(
    ("taps", "stride", "margin"), [(4, 4, 0), (3, 2, 0), (7, 2, 0), (3, 2, 1), (7, 2, 3)]
)
def test_space_to_depth_is_used_where_it_is_faster(taps, stride, margin, rng, tmp_path):
    model = Model()
    g = model.main
    x = g.input([1, 64, 64, 3])
    if margin:
        margins = g.ints([[0, 0], [margin] * 2, [margin] * 2, [0, 0]])
        x = g.op("PAD", [x, margins], g.tensor([1, 64 + 2 * margin, 64 + 2 * margin, 3]))
    y = g.conv(x, g.constant(weights(rng, 64, taps, taps, 3)), stride=stride)
    if margin:
        g.table.operators[-1].builtinOptions.padding = 1
        g.table.tensors[y].shape = [1, 32, 32, 64]
    path, output = saved(model, y, tmp_path), tmp_path / "out.tflite"
    for alignment in (1, 64):
        gpu = device("GPU", ["*"], extra=f"channel_alignment: {alignment}")
        profile = write_profile(tmp_path / "chip.textproto", gpu)
        changes = changes_of(optimize(path, output, "--profile", profile))
        assert ("space_to_depth" in changes) == (alignment == 64)
    assert_same_to_rounding(path, output)


def test_a_fault_is_repaired_at_a_cost_only_for_a_device_that_is_named(tmp_path):
    model = Model()
    g = model.main
    x = g.binary("SUB", g.binary("SUB", g.input([1, 2, 3]), g.input([])), g.input([]))
    path, output = saved(model, x, tmp_path), tmp_path / "out.tflite"
    slow = device("GPU", ["sub"], launch_us=1e6, rules='rule_set: "gpu_delegate"')
    chip = ["--profile", write_profile(tmp_path / "chip.textproto", slow)]
    optimization = optimize(path, output, *chip)
    assert not optimization["changes"]
    assert "optimize with --devices GPU" in optimization["notes"][0]
    after = optimize(path, output, *chip, "--devices", "GPU")["after"]
    assert not after["delegates"][0]["fails_to_load"]
    planned = plan_of(path, *chip, "--optimize", "--devices", "GPU")
    assert planned["predicted_us"] == plan_of(path, *chip)["predicted_us"]


def test_a_repair_that_is_slower_is_not_made(blocked, tmp_path):
    slow = device("GPU", ["conv_2d", "gather"], extra='op_costs { op: "gather" us_per_unit: 1e9 }')
    profile = write_profile(tmp_path / "chip.textproto", slow)
    assert not optimize(blocked, tmp_path / "out.tflite", "--profile", profile)["changes"]
    write_profile(profile, device("GPU", ["conv_2d", "gather"]))
    assert changes_of(optimize(blocked, tmp_path / "out.tflite", "--profile", profile))


def test_the_hosts_first_ops_go_before_the_delegates(rng, tmp_path):
    model = Model()
    g = model.main
    x = convolutions(g, rng, g.input(SHAPE))
    x = g.binary("ADD", x, g.op("ROUND", [g.input(SHAPE)]))
    path = saved(model, convolutions(g, rng, x), tmp_path)
    optimization = optimize(path, tmp_path / "out.tflite")
    assert changes_of(optimization) == {"move_host_ops_first"}
    assert [
        optimization[state]["delegates"][0]["offloaded_ops"] for state in ("before", "after")
    ] == [3, 5]
    assert_same_to_rounding(path, tmp_path / "out.tflite")


def test_a_composite_is_inlined_unless_a_device_has_its_kernel(rng, tmp_path):
    model = Model()
    g, body = model.main, model.graph("body")
    body.returns(body.op("TANH", [body.op("REVERSE_V2", [body.input(SHAPE), body.ints([1])])]))
    options = table(
        "StableHLOCompositeOptions",
        name="my.flip",
        decompositionSubgraphIndex=1,
        compositeAttributes=list(flexbuffers.Dumps({})),
    )
    x = g.op("STABLEHLO_COMPOSITE", [convolutions(g, rng, g.input(SHAPE))], options=options)
    path, output = saved(model, convolutions(g, rng, x), tmp_path), tmp_path / "out.tflite"
    assert changes_of(optimize(path, output)) == {"inline_composites", "strides_to_gathers"}
    assert len(load(output).subgraphs) == 1
    assert_same_to_rounding(path, output)
    native = write_profile(
        tmp_path / "chip.textproto", device("NPU", ["conv_2d", "tanh", "stablehlo.composite"])
    )
    assert not optimize(path, output, "--profile", native)["changes"]


def test_a_large_variance_is_warned_of_and_rescaled(rng, tmp_path):
    model = Model()
    g = model.main

    def mean(x):
        return g.op(
            "MEAN",
            [x, g.ints([3])],
            g.tensor([*SHAPE[:3], 1]),
            table("ReducerOptions", keepDims=True),
        )

    x = convolutions(g, rng, g.input(SHAPE))
    variance = mean(g.op("SQUARED_DIFFERENCE", [x, mean(x)]))
    scale = g.op("RSQRT", [g.binary("ADD", variance, g.constant(np.float32(1e-5)))])
    path, output = saved(model, g.binary("MUL", x, scale), tmp_path), tmp_path / "out.tflite"
    assert not tacctl("optimize", path).stderr
    large = ["--max-activation", "900"]
    warning = tacctl("optimize", path, *large).stderr
    assert "variance in a MEAN op" in warning
    assert "--rescale-sums" in warning
    result = tacctl("optimize", path, "-o", output, "--rescale-sums", *large)
    assert "note: rescaling 1 sum" in result.stdout
    assert not result.stderr
    assert_same_to_rounding(path, output)
