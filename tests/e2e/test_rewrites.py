"""Every rewrite before and after in the real interpreter, and its place in the search."""

import itertools
import json
import re
import zlib

import numpy as np
import pytest

from harness import models
from harness.builder import Model, load, table, weights
from harness.one_op import COPIED, NARROW, REAL, OneOp
from harness.profiles import device, write_profile
from harness.programs import ROOT, offloaded, plan_of, problem_of, refusal, tacctl
from harness.running import Reference, WholeModel, check_forms, write_forms

FLOAT = ["FLOAT32"]
BYTES = ["INT8", "UINT8"]
ARITHMETIC = ["ADD", "SUB", "MUL", "MAXIMUM", "MINIMUM"]
ACTIVATIONS = ["RELU", "RELU6", "LOGISTIC", "TANH", "SOFTMAX"]
TRIALS = 8


def without(*ops):
    """Takes all but these: no op has an operand of rank 9."""
    names = ", ".join(f'"{op}"' for op in ops)
    return f"ops {{ op: [{names}] require {{ operand {{ rank {{ min: 9 }} }} }} }}"


def only_if(ops, condition):
    return f"ops {{ op: {json.dumps(ops)} require {{ {condition} }} }}"


RANK_4 = "operand { rank { min: 4 } }"
FLOATS_ONLY = (
    """types: "f32" ops { op: ["quantize", "dequantize"] extra_types: ["i8", "u8", "i16"] }"""
)
SAME_RANKS = "".join(
    f"""ops {{ op: {json.dumps([name.lower() for name in ARITHMETIC])}
      when {{ operand {{ index: {a} rank {{ min: 4 }} }} }}
      require {{ operand {{ index: {b} rank {{ min: 4 }} }} }} }}"""
    for a, b in ((0, 1), (1, 0))
)

# The rewrites, the rules that call for them, the op, its types, and the most quantization steps by
# which a result may move.
CASES = [
    ("pack_to_concatenation", without("pack"), ["pack"], [*REAL, "INT32", "INT64"], 0),
    ("unpack_to_slices", without("unpack"), ["unpack"], [*REAL, "INT32", "BOOL"], 0),
    (
        "split_to_slices",
        without("split", "split_v"),
        ["split"],
        ["FLOAT32", "UINT8", "INT8", "INT16", "INT32"],
        0,
    ),
    ("strided_slice_to_slice", without("strided_slice"), ["strided_slice"], COPIED, 0),
    ("squeeze_to_reshape", without("squeeze"), ["squeeze"], COPIED, 0),
    ("expand_dims_to_reshape", without("expand_dims"), ["expand_dims"], COPIED, 0),
    (
        "flatten_gather_indices",
        only_if(["gather"], "operand { index: 1 rank { min: 1 max: 1 } }"),
        ["gather"],
        COPIED,
        0,
    ),
    ("slice_to_rank_4", only_if(["slice"], RANK_4), ["slice", 1, 3], COPIED, 0),
    (
        "concatenation_to_rank_4",
        only_if(["concatenation"], RANK_4),
        ["concatenation", 1, 3],
        COPIED,
        0,
    ),
    ("pad_to_rank_4", only_if(["pad", "mirror_pad"], RANK_4), ["pad"], [*REAL, "INT32"], 0),
    ("equalize_ranks", SAME_RANKS, ["binary", ARITHMETIC, 4, 4, False], [*REAL, "INT32"], 0),
    ("reduce_rank", "max_rank: 4", ["binary", ARITHMETIC, 5, 5], [*REAL, "INT32"], 0),
    ("reduce_rank", "max_rank: 4", ["unary", ACTIVATIONS, 5, 6], REAL, 0),
    ("reduce_rank", "max_rank: 4", ["transpose"], COPIED, 0),
    ("reduce_rank", "max_rank: 4", ["slice", 5, 5], COPIED, 0),
    ("reduce_rank", "max_rank: 4", ["concatenation", 5, 5], COPIED, 0),
    ("sub_to_add", without("sub"), ["binary", ["SUB"], 0, 4], FLOAT, 0),
    (
        "squared_difference_to_sub_and_mul",
        without("squared_difference"),
        ["binary", ["SQUARED_DIFFERENCE"], 0, 4],
        FLOAT,
        0,
    ),
    ("fully_connected_to_convolution", without("fully_connected"), ["fully_connected"], FLOAT, 0),
    (
        "fully_connected_to_rank_2",
        only_if(["fully_connected"], 'attribute { name: "keep_num_dims" range { max: 0 } }'),
        ["fully_connected", True],
        REAL,
        0,
    ),
    ("mean_to_average_pool", without("mean"), ["mean"], FLOAT, 0),
    ("quantized_mean_to_average_pool", without("mean"), ["mean"], NARROW, 1),
    (
        "requantize_after_mean quantized_mean_to_average_pool",
        without("mean"),
        ["mean", True],
        NARROW,
        2,
    ),
    ("quantized_to_float", FLOATS_ONLY, ["convolution"], NARROW, 1),
    ("quantized_to_float", FLOATS_ONLY, ["transpose_conv"], NARROW, 1),
    ("quantized_to_float", FLOATS_ONLY, ["fully_connected"], NARROW, 1),
    ("quantized_to_float", FLOATS_ONLY, ["binary", ["ADD", "SUB", "MUL"], 0, 4], NARROW, 1),
    ("quantized_to_float", FLOATS_ONLY, ["binary", ["SQUARED_DIFFERENCE"], 1, 4], ["INT8"], 1),
    ("quantized_to_float", FLOATS_ONLY, ["unary", [*ACTIVATIONS, "HARD_SWISH"], 1, 4], BYTES, 1),
    ("quantized_to_float", FLOATS_ONLY, ["pool"], NARROW, 1),
    ("quantized_to_float", FLOATS_ONLY, ["mean", True], NARROW, 1),
    ("quantized_to_float", FLOATS_ONLY, ["pad"], NARROW, 0),
    ("quantized_to_float", FLOATS_ONLY, ["concatenation", 1, 4], NARROW, 0),
]


def chip(tmp_path, rules, rewrites, **costs):
    names = ", ".join(f"REWRITE_{name.upper()}" for name in rewrites.split())
    accelerator = device("GPU", ["*"], extra=f"rewrites: [{names}]", rules=rules, **costs)
    return write_profile(tmp_path / "chip.textproto", accelerator)


def assert_close(reference, path, steps):
    written = WholeModel(path)
    assert reference.calls
    for key, inputs, outputs, _ in reference.calls:
        for name, got in written.run(key, inputs)[0].items():
            want = outputs[name]
            assert (got.dtype, got.shape) == (want.dtype, want.shape)
            slack = 1e-6 * max(1, np.abs(want).max()) if want.dtype.kind == "f" else steps
            np.testing.assert_allclose(np.float64(got), np.float64(want), rtol=0, atol=slack)


def test_every_rewrite_has_a_case():
    declared = re.findall(r"REWRITE_(\w+) =", (ROOT / "proto/tac/v1/rewrite.proto").read_text())
    # test_optimizer_patterns.py runs these.
    paths = (ROOT / "tests" / "lit" / "rewrites").glob("*.mlir")
    repairs = [path.stem for path in paths if "%without_constants" in path.read_text()]
    assert {name.lower() for name in declared[2:]} == {
        "add_convolution_bias",
        *(case[0].split()[0] for case in CASES),
        *repairs,
    }


@pytest.mark.parametrize(
    ("rewrites", "rules", "op", "types", "steps"),
    CASES,
    ids=[f"{c[0].split()[0]}-{c[2][0]}" for c in CASES],
)
def test_results_are_the_same(rewrites, rules, op, types, steps, tmp_path):
    rng = np.random.default_rng(zlib.crc32(f"{rewrites}{op}".encode()))
    profile, before, after = (
        chip(tmp_path, rules, rewrites),
        tmp_path / "a.tflite",
        tmp_path / "b.tflite",
    )
    for dtype in itertools.islice(itertools.cycle(types), max(TRIALS, 3 * len(types))):
        print("checking", dtype)
        OneOp(rng, dtype, fenced=rewrites == "reduce_rank").build(*op).save(before)
        plan = plan_of(before, "--profile", profile, "-o", after)
        assert any(r["steps"][0] == rewrites.split()[0] for r in plan["rewrites"])
        assert all(r["inexact"] == bool(re.search("quantize", rewrites)) for r in plan["rewrites"])
        assert_close(Reference(before), after, steps)
        # The device takes all that was made for it.
        again = plan_of(after, "--profile", profile, "--strategy", "first-fit")
        assert {p["device"] for p in again["graphs"][0]["partitions"]} == {"GPU"}


@pytest.mark.parametrize(
    ("rewrite", "op", "dtype"),
    [
        ("sub_to_add", ["binary", ["SUB"], 1, 3], "INT8"),
        ("sub_to_add", ["binary", ["SUB"], 1, 3], "INT32"),
        ("squared_difference_to_sub_and_mul", ["binary", ["SQUARED_DIFFERENCE"], 1, 3], "INT8"),
        ("mean_to_average_pool", ["mean"], "INT8"),
        ("fully_connected_to_convolution", ["fully_connected"], "INT8"),
    ],
)
def test_an_exact_rewrite_leaves_integer_arithmetic_alone(rewrite, op, dtype, rng, tmp_path):
    rules = without("sub", "squared_difference", "mean", "fully_connected")
    path = OneOp(rng, dtype).build(*op).save(tmp_path / "a.tflite")
    assert not offloaded(plan_of(path, "--profile", chip(tmp_path, rules, rewrite)))


def test_a_convolution_without_a_bias_gets_one_of_zeros(rng, tmp_path):
    """The interpreter cannot run the op without one, so the reference has the zeros too."""
    rules = only_if(["conv_2d", "depthwise_conv_2d"], "inputs { min: 3 }")
    profile, out = chip(tmp_path, rules, "add_convolution_bias"), tmp_path / "out.tflite"
    for _ in range(TRIALS):
        model = OneOp(rng, "FLOAT32").build("convolution")
        inputs = model.main.table.operators[0].inputs
        inputs[2] = model.main.constant(np.zeros(model.main.shape(inputs[2]), np.float32))
        reference = Reference(model.save(tmp_path / "zeros.tflite"))
        inputs[2] = -1
        assert plan_of(model.save(tmp_path / "none.tflite"), "--profile", profile, "-o", out)[
            "rewrites"
        ]
        reference.check(WholeModel(out))


def squeezing(tmp_path, batch=1):
    """TANH, SQUEEZE, TANH."""
    g = Model().main
    x = g.op("TANH", [g.input([1, 1, 8], shapeSignature=[batch, 1, 8])])
    y = g.tensor([1, 8], name="flat", shapeSignature=[batch, 8])
    g.op("SQUEEZE", [x], y, table("SqueezeOptions", squeezeDims=[1]))
    g.returns(g.op("TANH", [y]), y)
    g.export("serve")
    return g.model.save(tmp_path / "model.tflite")


def test_a_rewrite_is_made_only_where_it_pays(tmp_path):
    path, out = squeezing(tmp_path), tmp_path / "out.mlir"
    flags = ["--profile", chip(tmp_path, without("squeeze"), "squeeze_to_reshape"), "-o", out]
    plan = plan_of(path, *flags)
    assert offloaded(plan) == [("GPU", [0, 1, 2])] and "tfl.squeeze" not in out.read_text()
    assert plan["rewrites"] == [
        {
            "graph": "main",
            "op": 1,
            "type": "squeeze",
            "name": "flat",
            "device": "GPU",
            "steps": ["squeeze_to_reshape"],
            "inexact": False,
        }
    ]
    check_forms(Reference(path), write_forms(path, tmp_path / "forms", *flags[:2]))

    for reason in (
        ["--no-rewrites"],
        ["--strategy", "delegate"],
        ["--strategy", "first-fit"],
        ["--pin", "type:squeeze=CPU"],
    ):
        assert plan_of(path, *flags, *reason)["rewrites"] == [] and "tfl.squeeze" in out.read_text()
    chip(tmp_path, without("squeeze"), "squeeze_to_reshape", launch_us=1000)
    assert plan_of(path, *flags)["rewrites"] == [] and "tfl.squeeze" in out.read_text()


def test_baselines_do_not_gain_from_rewrites(tmp_path):
    path, problem = squeezing(tmp_path), tmp_path / "problem.json"
    flags = ["--profile", chip(tmp_path, without("squeeze"), "squeeze_to_reshape")]
    plan = plan_of(path, *flags, "--problem", problem)
    assert plan["baselines"][1:] == plan_of(path, *flags, "--no-rewrites")["baselines"][1:]
    assert json.loads(tacctl("solve", problem).stdout)["baselines"] == plan["baselines"]


def test_advice_is_about_the_rewritten_file(tmp_path):
    flags = ["--profile", chip(tmp_path, without("squeeze"), "squeeze_to_reshape")]
    table = tacctl("partition", squeezing(tmp_path), *flags, "-o", tmp_path / "out.tflite").stdout
    assert (
        "follows this plan if you apply the GPU delegate with max_delegated_partitions=1" in table
    )


def test_a_dynamic_batch_stays_dynamic(tmp_path):
    path, out = squeezing(tmp_path, batch=-1), tmp_path / "out.tflite"
    profile = chip(tmp_path, without("squeeze"), "squeeze_to_reshape")
    assert plan_of(path, "--profile", profile, "-o", out)["rewrites"]
    assert WholeModel(out).run("serve", {"in0": np.ones((5, 1, 8), np.float32)})[0][
        "out0"
    ].shape == (5, 8)


def test_no_shape_is_fixed_after_a_tensor_that_the_runtime_resizes(tmp_path):
    g = Model().main
    x = g.op("RESHAPE", [g.input([8]), g.input([3], "INT32")], g.tensor([1, 1, 8]))
    g.returns(g.op("SQUEEZE", [g.op("TANH", [x])], g.tensor([8]), table("SqueezeOptions")))
    profile = chip(tmp_path, "dynamic_tensors: true " + without("squeeze"), "squeeze_to_reshape")
    ops = problem_of(g.model.save(tmp_path / "a.tflite"), "--profile", profile)["graphs"][0]["ops"]
    assert list(ops[2]["cost_us"]) == ["CPU"]


def channel_shuffle(tmp_path):
    """Ops 1 to 4 touch tensors of rank 5."""
    g = Model().main
    x = g.reshape(g.op("TANH", [g.input([1, 3, 3, 8])]), [1, 3, 3, 2, 4])
    x = g.op("TRANSPOSE", [x, g.ints([0, 1, 2, 4, 3])], g.tensor([1, 3, 3, 4, 2]))
    g.returns(g.op("TANH", [g.reshape(g.binary("ADD", x, x), [1, 3, 3, 8])]))
    return g.model.save(tmp_path / "model.tflite")


@pytest.mark.parametrize(
    "on_host", [ops for n in range(3) for ops in itertools.combinations(range(6), n)], ids=str
)
def test_no_high_rank_reaches_the_device_wherever_the_cut_falls(on_host, tmp_path):
    path, out = channel_shuffle(tmp_path), tmp_path / "out.mlir"
    flags = ["--profile", chip(tmp_path, "max_rank: 4", "reduce_rank")]
    for op in range(6):
        flags += ["--pin", f"index:{op}={'CPU' if op in on_host else 'GPU'}"]
    plan = plan_of(path, *flags, "-o", out)
    functions = out.read_text().split("func.func private @")[1:]
    assert [f.split("(")[0] for f in functions] == [
        p["function"] for p in plan["graphs"][0]["partitions"]
    ]
    assert not any(
        re.search(r"tensor<(\d+x){5}", f) for f in functions if "_GPU_" in f.split("(")[0]
    )
    check_forms(Reference(path), write_forms(path, tmp_path / "forms", *flags))


def test_the_built_in_gpu_keeps_a_channel_shuffle_whole(tmp_path):
    out = tmp_path / "out.tflite"
    plan_of(channel_shuffle(tmp_path), "--pin", "index:0-5=GPU", "-o", out)
    assert max(len(tensor.shape) for tensor in load(out).subgraphs[0].tensors) == 4


def test_a_reshaped_weight_is_still_stored_once(rng, tmp_path):
    g = Model().main
    shared = g.constant(weights(rng, 128, 128))
    g.returns(g.dense(g.dense(g.input([1, 128]), shared), shared))
    path, out = g.model.save(tmp_path / "a.tflite"), tmp_path / "b.tflite"
    profile = chip(tmp_path, without("fully_connected"), "fully_connected_to_convolution")
    assert (
        len(plan_of(path, "--profile", profile, "--pin", "index:0=CPU", "-o", out)["rewrites"]) == 1
    )
    assert out.stat().st_size < 1.1 * path.stat().st_size
    assert_close(Reference(path), out, 0)


def test_ops_that_differ_only_in_a_repeated_operand_get_forms_of_their_own(rng, tmp_path):
    one = OneOp(rng, "INT8")
    x, y, g = one.input([8]), one.input([8]), one.g
    g.returns(g.binary("ADD", x, x), g.binary("ADD", x, y))
    path, out = g.model.save(tmp_path / "a.tflite"), tmp_path / "b.tflite"
    plan_of(path, "--profile", chip(tmp_path, FLOATS_ONLY, "quantized_to_float"), "-o", out)
    assert len(load(out).subgraphs[0].operators) == 3 + 4
    assert_close(Reference(path), out, 1)


def test_rewrites_reach_loop_bodies(tmp_path):
    g = Model().main
    g.returns(
        models.add_loop(
            g, g.input([4]), 3, lambda body, x: body.binary("SUB", x, body.op("TANH", [x]))
        )
    )
    path, out = g.model.save(tmp_path / "a.tflite"), tmp_path / "b.tflite"
    assert plan_of(path, "--profile", chip(tmp_path, without("sub"), "sub_to_add"), "-o", out)[
        "rewrites"
    ]
    Reference(path).check(WholeModel(out))


def test_an_inexact_rewrite_is_reported(rng, tmp_path):
    path = OneOp(rng, "INT8").build("convolution").save(tmp_path / "a.tflite")
    result = tacctl(
        "partition", path, "--profile", chip(tmp_path, FLOATS_ONLY, "quantized_to_float")
    )
    assert "inexact rewrites changed 1 op" in result.stderr


def test_a_profile_replaces_or_drops_inherited_rewrites(tmp_path):
    path, profile = squeezing(tmp_path), tmp_path / "child.textproto"
    for rewrites, devices in (
        ("", 2),
        ("rewrites: REWRITE_NONE", 1),
        ("rewrites: REWRITE_SUB_TO_ADD", 1),
    ):
        profile.write_text(f'inherits: "pixel4"\ndevices {{ name: "GPU" {rewrites} }}')
        assert (
            len(problem_of(path, "--profile", profile)["graphs"][0]["ops"][1]["cost_us"]) == devices
        )
    profile.write_text('inherits: "pixel4"\ndevices { name: "GPU" rewrites: REWRITE_SQUEEZE }')
    assert "child.textproto:2:" in refusal("partition", path, "--profile", profile)


@pytest.mark.parametrize("order", [(0, 1, 2, 4, 3), (0, 3, 1, 2, 4), (2, 0, 1, 3, 4)])
def test_a_plan_with_views_costs_what_its_file_does(order, rng, tmp_path):
    model = Model()
    g = model.main
    shape = [1, 64, 64, 32]
    x = g.conv(g.input(shape), g.constant(weights(rng, 32, 3, 3, 32)))
    x = g.op("TANH", [g.reshape(x, [1, 64, 8, 8, 32])])
    x = g.op("TRANSPOSE", [x, g.ints(order)], g.tensor([g.shape(x)[axis] for axis in order]))
    x = g.reshape(g.op("ABS", [x]), shape)
    g.returns(g.conv(x, g.constant(weights(rng, 32, 3, 3, 32))))
    written = tmp_path / "written.tflite"
    plan = plan_of(model.save(tmp_path / "model.tflite"), "-o", written)
    assert len(offloaded(plan)[0][1]) == 7
    assert plan["predicted_us"] == pytest.approx(plan_of(written)["predicted_us"], rel=0.005)
