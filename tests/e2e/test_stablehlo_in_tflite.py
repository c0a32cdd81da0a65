"""StableHLO ops and composites in a .tflite file are priced and placed like any other op."""

import numpy as np
import pytest
from flatbuffers import flexbuffers

from harness.builder import Model, table, weights
from harness.placement import devices_by_type
from harness.programs import plan_of, problem_of
from harness.running import Reference, check_forms, write_forms

IMAGE = [1, 64, 64, 32]


def costs(model):
    (graph,) = problem_of(model)["graphs"]
    return [op["cost_us"] for op in graph["ops"]]


def add_block(g, x):
    rng = np.random.default_rng(1)
    return g.op("TANH", [g.conv(x, g.constant(weights(rng, 32, 5, 5, 32)))])


def add_composite(g, x, body):
    options = table(
        "StableHLOCompositeOptions", name="my.block", decompositionSubgraphIndex=body.index
    )
    options.compositeAttributes = list(flexbuffers.Dumps({}))
    return g.op("STABLEHLO_COMPOSITE", [x], options=options)


def with_composite(path, add_body):
    model = Model()
    body = model.graph("body")
    body.returns(add_body(body, body.input(IMAGE)))
    g = model.main
    g.returns(g.op("RELU", [add_composite(g, g.input(IMAGE), body)]))
    return model.save(path)


def test_a_composite_costs_what_its_body_does(tmp_path):
    plain = Model()
    plain.main.returns(add_block(plain.main, plain.main.input(IMAGE)))
    conv, tanh = costs(plain.save(tmp_path / "plain.tflite"))
    model = with_composite(tmp_path / "composite.tflite", add_block)
    assert costs(model)[0] == pytest.approx({name: conv[name] + tanh[name] for name in conv})

    assert devices_by_type(model) == {"stablehlo.composite": {"GPU"}, "relu": {"GPU"}}
    body_weights = 4 * (32 * 5 * 5 * 32 + 32)
    assert sum(map(int, problem_of(model)["weight_bytes"])) == body_weights
    check_forms(Reference(model), write_forms(model, tmp_path / "forms"))


def test_a_composite_stays_where_all_of_its_body_runs(tmp_path):
    model = with_composite(tmp_path / "m.tflite", lambda g, x: g.op("CEIL", [add_block(g, x)]))
    assert list(costs(model)[0]) == ["CPU"]


def test_a_convolution_and_a_product_cost_what_the_builtins_do(tmp_path, rng):
    builtin = Model()
    g = builtin.main
    x, w = g.input(IMAGE), g.constant(weights(rng, 16, 3, 3, 32))
    y = g.op("CONV_2D", [x, w, -1], g.tensor([1, 64, 64, 16]), table("Conv2DOptions"))
    g.table.operators[0].builtinOptions.strideH = g.table.operators[0].builtinOptions.strideW = 1
    g.returns(y, g.dense(g.input([8, 64]), g.constant(weights(rng, 48, 64))))

    stablehlo = Model()
    g = stablehlo.main
    layouts = {"kernelOutputFeatureDimension": 0, "kernelInputFeatureDimension": 1}
    layouts |= {f"{side}FeatureDimension": 1 for side in ("input", "output")}
    layouts |= {f"{side}SpatialDimensions": [2, 3] for side in ("input", "kernel", "output")}
    conv = table("StablehloConvolutionOptions", padding=[1] * 4, featureGroupCount=1, **layouts)
    conv.batchGroupCount = 1
    x, w = g.input([1, 32, 64, 64]), g.constant(weights(rng, 16, 32, 3, 3))
    y = g.op("STABLEHLO_CONVOLUTION", [x, w], g.tensor([1, 16, 64, 64]), conv)
    dot = table(
        "StablehloDotGeneralOptions", lhsContractingDimensions=[1], rhsContractingDimensions=[0]
    )
    x, w = g.input([8, 64]), g.constant(weights(rng, 64, 48))
    g.returns(y, g.op("STABLEHLO_DOT_GENERAL", [x, w], g.tensor([8, 48]), dot))

    assert costs(stablehlo.save(tmp_path / "s.tflite")) == costs(
        builtin.save(tmp_path / "b.tflite")
    )


def test_a_reducer_subgraph_stays_with_its_op(tmp_path):
    model = Model()
    body = model.graph("largest")
    body.returns(body.op("STABLEHLO_MAXIMUM", [body.input([1]), body.input([1])]))
    g = model.main
    window = table(
        "StablehloReduceWindowOptions",
        windowDimensions=[1, 2, 2, 1],
        windowStrides=[1, 2, 2, 1],
        baseDilations=[1] * 4,
        windowDilations=[1] * 4,
        padding=[0] * 8,
        bodySubgraphIndex=body.index,
    )
    operands = [add_block(g, g.input(IMAGE)), g.constant(np.float32([-np.inf]))]
    g.returns(g.op("STABLEHLO_REDUCE_WINDOW", operands, g.tensor([1, 32, 32, 32]), window))
    path = model.save(tmp_path / "model.tflite")

    (graph,) = plan_of(path)["graphs"]
    assert [(p["device"], p["ops"]) for p in graph["partitions"]] == [("GPU", [0, 1, 2])]
    check_forms(Reference(path), write_forms(path, tmp_path / "forms"))
