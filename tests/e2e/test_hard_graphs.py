"""Graphs on which partitioners go wrong. The GPU runs TANH, and does not run ABS."""

import json

import numpy as np
import pytest

from harness import models
from harness.builder import Model, load, table, weights
from harness.profiles import device, write_profile
from harness.programs import EXAMPLES, offloaded, plan_of, problem_of, refusal, tacctl
from harness.running import Reference, SteppedModel, WholeModel, check_forms, write_forms

GPU_OPS = ["tanh", "add", "conv_2d", "fully_connected", "reshape", "dequantize"]


@pytest.fixture
def place(tmp_path):
    """Checks every form of a model on a small chip, and returns the offloaded partitions."""

    def run(model, *flags, **gpu):
        path = model.save(tmp_path / "model.tflite")
        accelerator = device("GPU", GPU_OPS, **({"launch_us": 10, "transfer_us": 1} | gpu))
        flags = ["--profile", write_profile(tmp_path / "chip", accelerator), *flags]
        check_forms(Reference(path), write_forms(path, tmp_path / "forms", *flags))
        return offloaded(plan_of(path, *flags))

    return run


@pytest.fixture
def g():
    return Model().main


def conv(g, rng, x, channels=16):
    return g.conv(x, g.constant(weights(rng, channels, 3, 3, g.shape(x)[3])))


def test_one_partition_goes_to_the_heavy_op_not_the_longest_run(g, rng, place):
    x = g.op("ABS", [conv(g, rng, g.input([1, 32, 32, 16]))])
    g.returns(g.op("TANH", [g.op("TANH", [g.op("TANH", [x])])]))
    assert place(g.model, "--max-partitions", "GPU=1") == [("GPU", [0])]
    assert place(g.model, "--strategy", "delegate") == [("GPU", [2, 3, 4])]


@pytest.mark.parametrize("cost", [{"launch_us": 200}, {"transfer_us": 100}])
def test_alternating_ops_stay_on_the_host_when_that_is_faster(cost, place):
    model = models.chain("TANH", "ABS", "TANH", "ABS", "TANH")
    assert place(model, **cost) == []
    assert len(place(model)) == 3


def test_crossing_branches_make_no_cycle(g, place):
    a1, b1 = g.op("TANH", [g.input([4])]), g.op("TANH", [g.input([4])])
    g.returns(g.binary("ADD", b1, g.op("ABS", [a1])), g.binary("ADD", a1, g.op("ABS", [b1])))
    assert place(g.model) == [("GPU", [0, 1]), ("GPU", [3, 5])]


def test_a_tensor_is_uploaded_once_for_each_partition(g, place, tmp_path):
    narrow = g.input(
        [4], "INT8", quantization=table("QuantizationParameters", scale=[0.1], zeroPoint=[0])
    )
    x = g.op("DEQUANTIZE", [narrow], g.tensor([4]), version=2)
    g.returns(g.op("TANH", [x]), g.binary("ADD", x, x), g.op("ABS", [x]))
    assert place(g.model, "--pin", "type:dequantize=CPU") == [("GPU", [1, 2])]
    plan = plan_of(
        tmp_path / "model.tflite", "--profile", tmp_path / "chip", "--pin", "index:0=CPU"
    )
    launch, ops, upload, downloads = 10, 2, 1, 2
    assert [p["predicted_us"] for p in plan["graphs"][0]["partitions"] if p["device"] == "GPU"] == [
        pytest.approx(launch + ops + upload + downloads, abs=0.01)
    ]


def test_an_inner_tensor_that_is_returned_leaves_its_partition(g, place):
    y = g.op("TANH", [g.input([4])])
    g.returns(y, g.op("TANH", [y]))
    assert place(g.model) == [("GPU", [0, 1])]


def test_a_shared_weight_is_stored_once(g, rng, place, tmp_path):
    matrix = weights(rng, 64, 64)
    w = g.constant(matrix)
    g.returns(g.dense(g.op("ABS", [g.dense(g.input([1, 64]), w)]), w))
    g.export("twice")
    other = g.model.graph("other")
    other.returns(
        other.dense(other.input([1, 64]), other.constant(matrix, buffer=g.table.tensors[w].buffer))
    )
    other.export("once")
    assert place(g.model, "--memory", f"GPU={matrix.nbytes}") == [("GPU", [0]), ("GPU", [2])]
    for path in (tmp_path / "forms").glob("*.tflite"):
        assert path.read_bytes().count(matrix.tobytes()) == 1


def test_half_precision_weights_are_constants(g, rng, place):
    half = g.constant(weights(rng, 4, 3, 3, 4).astype(np.float16))
    kernel = g.op("DEQUANTIZE", [half], g.tensor([4, 3, 3, 4]), version=3)
    g.returns(g.op("ABS", [g.conv(g.input([1, 8, 8, 4]), kernel)]))
    assert place(g.model) == [("GPU", [0])]


def test_a_run_time_shape_stays_on_the_host_and_is_named(g, rng, place, tmp_path):
    x = conv(g, rng, g.input([1, 4, 4, 4]))
    # LiteRT would evaluate a MUL before the run, and does not evaluate a DIV.
    shape = g.binary(
        "DIV",
        g.op("SHAPE", [x], g.tensor([4], "INT32"), table("ShapeOptions", outType=2)),
        g.ints(1),
    )
    g.returns(g.op("RESHAPE", [x, shape], g.like(x, name="flexible", shapeSignature=[-1] * 4)))
    assert place(g.model) == [("GPU", [0])]
    path, flags = tmp_path / "model.tflite", ["--profile", tmp_path / "chip"]
    assert "'flexible' is dynamic" in tacctl("partition", path, *flags).stdout
    assert (
        "tensor 'flexible' is dynamic" in tacctl("explain", path, *flags, "--op", "flexible").stdout
    )
    assert "tensor 'flexible' is dynamic" in refusal(
        "partition", path, *flags, "--pin", "flexible=GPU"
    )
    assert offloaded(plan_of(path, *flags, "--strategy", "delegate")) == []
    wrapped = load(tmp_path / "forms" / "composites.tflite")
    codes = [
        wrapped.operatorCodes[op.opcodeIndex].builtinCode for op in wrapped.subgraphs[0].operators
    ]
    composite, shape_op, div, reshape = 206, 77, 42, 22
    assert codes == [composite, shape_op, div, reshape]


def test_captured_values_reach_nested_regions(tmp_path):
    t = "tensor<4xf32>"

    def branch(depth):
        inner = branch(depth - 1) if depth > 1 else ""
        value = f"%r{depth - 1}" if depth > 1 else "%x"
        return f"""%r{depth} = "tfl.if"(%c) ({{ {inner}
          %a{depth} = tfl.add {value}, %k {{fused_activation_function = "NONE"}} : {t}
          "tfl.yield"(%a{depth}) : ({t}) -> ()
        }}, {{ "tfl.yield"(%y) : ({t}) -> () }}) : (tensor<i1>) -> {t}"""

    source = tmp_path / "model.mlir"
    source.write_text(f"""func.func @main(%c: tensor<i1>, %x: {t}) -> {t} {{
      %k = arith.constant dense<1.0> : {t}
      %y = "tfl.abs"(%x) : ({t}) -> {t}
      {branch(3)}
      %zero = arith.constant dense<0> : tensor<i32>
      %n, %sum = "tfl.while"(%zero, %r3) ({{
      ^bb0(%i: tensor<i32>, %v: {t}):
        %two = arith.constant dense<2> : tensor<i32>
        %more = tfl.less(%i, %two) : (tensor<i32>, tensor<i32>) -> tensor<i1>
        "tfl.yield"(%more) : (tensor<i1>) -> ()
      }}, {{
      ^bb0(%i: tensor<i32>, %v: {t}):
        %one = arith.constant dense<1> : tensor<i32>
        %next = tfl.add %i, %one {{fused_activation_function = "NONE"}} : tensor<i32>
        %added = tfl.add %v, %y {{fused_activation_function = "NONE"}} : {t}
        "tfl.yield"(%next, %added) : (tensor<i32>, {t}) -> ()
      }}) : (tensor<i32>, {t}) -> (tensor<i32>, {t})
      return %sum : {t}
    }}""")
    flags = ["--profile", write_profile(tmp_path / "chip", device("GPU", GPU_OPS))]
    outlined, inlined = tmp_path / "outlined.mlir", tmp_path / "inlined.tflite"
    tacctl("partition", source, "-o", outlined, *flags)
    assert outlined.read_text().count("_GPU_FLOAT(%arg0") >= 4
    tacctl("convert", outlined, "-o", inlined)
    forms = write_forms(source, tmp_path / "forms", *flags)
    x = np.float32([1, -2, 3, -4])
    for model in (
        WholeModel(inlined),
        WholeModel(forms["-o"]),
        WholeModel(forms["--composites"]),
        SteppedModel(forms["--split"]),
    ):
        for taken, want in [(True, x + 3 + 2 * abs(x)), (False, 3 * abs(x))]:
            np.testing.assert_array_equal(model.run(None, {0: np.array(taken), 1: x})[0][0], want)


def test_a_single_batch_device_does_not_mix_batch_sizes(g, rng, place):
    g.returns(g.op("TANH", [g.reshape(conv(g, rng, g.input([1, 7, 7, 4])), [49, 16])]))
    assert place(g.model) == [("GPU", [0, 1, 2])]
    assert place(g.model, rules="single_batch: true") == [("GPU", [0]), ("GPU", [2])]


def test_equal_branches_give_the_same_bytes_on_every_run(g, place, tmp_path):
    x = g.input([1, 8])
    g.returns(*(g.op("TANH", [g.op("ABS", [g.op("TANH", [x])])]) for _ in range(2)))
    flags = ["--max-partitions", "GPU=1"]
    assert len(place(g.model, *flags)) == 1
    command = ["partition", tmp_path / "model.tflite", "--profile", tmp_path / "chip", *flags]
    assert len({tacctl(*command, "-o", "-").stdout for _ in range(10)}) == 1


def test_memory_for_one_of_two_layers(g, rng, place):
    x = g.dense(g.input([1, 256]), g.constant(weights(rng, 256, 256)))
    g.returns(g.dense(x, g.constant(weights(rng, 300, 256))))
    assert place(g.model, "--memory", "GPU=400kB") == [("GPU", [1])]


def test_ops_that_share_state_are_one_step_of_a_split(g, rng, place, tmp_path):
    x, state = models.add_rnn(g, rng, g.op("TANH", [g.input([1, 8])]))
    g.returns(g.op("TANH", [models.add_rnn(g, rng, g.op("TANH", [x]), state)[0]]))
    assert place(g.model) == [("GPU", [0]), ("GPU", [2]), ("GPU", [4])]
    steps = json.loads((tmp_path / "forms" / "split" / "manifest.json").read_text())["graphs"][0][
        "steps"
    ]
    assert [step["device"] for step in steps] == ["GPU", "CPU", "GPU"]
    flags = ["--profile", tmp_path / "chip", "--split", tmp_path / "s", "--pin", "index:2=GPU"]
    error = refusal("partition", tmp_path / "model.tflite", *flags)
    assert "pin index 2 to GPU; a split model keeps ops that share state" in error


def test_signatures_that_share_a_variable_need_one_file(g, tmp_path):
    init = models.add_initializer(g, "cache", np.zeros([4], np.float32))
    other = g.model.graph("other")
    other.op("CALL_ONCE", [], [], table("CallOnceOptions", initSubgraphIndex=init.index))
    for graph, key in [(g, "prefill"), (other, "decode")]:
        graph.returns(graph.op("TANH", [models.add_accumulator(graph, "cache", graph.input([4]))]))
        graph.export(key)
    path, single = g.model.save(tmp_path / "model.tflite"), tmp_path / "single.tflite"
    assert "share the variable 'cache'" in refusal("partition", path, "--split", tmp_path / "split")
    tacctl("partition", path, "--signatures", single, "--strategy", "first-fit")
    Reference(path).check(SteppedModel(single))


def test_inputs_and_constants_may_be_returned(g, place):
    x = g.input([4])
    half = g.op("DEQUANTIZE", [g.constant(np.float16([1, 2, 3, 4]))], g.tensor([4]), version=3)
    y = g.binary("ADD", x, half)
    g.returns(x, half, y, g.ints([5, 6]), y)
    assert place(g.model) == [("GPU", [0])]


def test_dynamic_inputs_are_priced_at_the_given_size(g, rng, tmp_path):
    x = conv(g, rng, g.input([1, 1, 1, 8], shapeSignature=[1, -1, -1, 8], name="image"), 64)
    g.returns(conv(g, rng, x, 64))
    path = g.model.save(tmp_path / "model.tflite")
    assert offloaded(plan_of(path)) == []
    assert "'image' has no fixed size, and is priced as 1x1x1x8" in plan_of(path)["assumptions"][0]

    fixed = Model().main
    fixed.returns(conv(fixed, rng, conv(fixed, rng, fixed.input([1, 96, 64, 8]), 64), 64))
    want = plan_of(fixed.model.save(tmp_path / "fixed.tflite"))
    assert offloaded(want) == [("GPU", [0, 1])]
    for flag in ("image=1x96x64x8", "0=1,96,64,8", "[1, 96, 64, 8]"):
        assert plan_of(path, f"--input-shape={flag}") == want
    assert "does not fit the model's 1x?x?x8" in refusal(
        "partition", path, "--input-shape", "image=1x9x9x3"
    )
    assert "its inputs are 'image'" in refusal("partition", path, "--input-shape", "imag=1")


def test_loop_bodies_count_once_for_each_trip(g, tmp_path):
    g.returns(models.add_loop(g, g.input([4]), 2, lambda body, x: body.op("TANH", [x])))
    path = g.model.save(tmp_path / "model.tflite")
    assert [graph.get("runs", 1) for graph in problem_of(path)["graphs"]] == [1, 3, 2]
    plan = plan_of(path)
    assert plan["predicted_us"] == pytest.approx(
        sum(g["runs"] * g["predicted_us"] for g in plan["graphs"])
    )


def test_a_long_chain_with_many_cuts_is_proven_and_written(g, tmp_path):
    x = g.input([4])
    for index in range(3000):
        x = g.binary("ADD", x, g.op("ABS" if index % 5 == 4 else "TANH", [x]))
    g.returns(x)
    path, out = g.model.save(tmp_path / "model.tflite"), tmp_path / "out.mlirbc"
    profile = write_profile(tmp_path / "chip", device("GPU", GPU_OPS, launch_us=10, transfer_us=1))
    plan = plan_of(path, "--profile", profile, "-o", out)
    assert plan["optimal"] and len(offloaded(plan)) == 601


def test_a_composites_result_keeps_the_name_that_its_op_has_in_mlir(tmp_path):
    whole, wrapped = tmp_path / "whole.tflite", tmp_path / "wrapped.tflite"
    tacctl("convert", EXAMPLES / "classifier.mlir", "-o", whole)
    tacctl("partition", EXAMPLES / "classifier.mlir", "--composites", wrapped)
    Reference(whole).check(WholeModel(wrapped))
    assert b"stem/quantize" in [tensor.name for tensor in load(wrapped).subgraphs[0].tensors]
