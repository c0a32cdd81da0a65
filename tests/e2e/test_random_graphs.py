"""Random graphs under random profiles keep their outputs in every form, and damage is noticed."""

import numpy as np
import pytest

from harness import models
from harness.builder import Model, load, quantization, save, table, weights
from harness.fields import assert_same_fields
from harness.profiles import device, write_profile
from harness.programs import offloaded, plan_of, tacctl
from harness.running import Reference, SteppedModel, WholeModel, check_forms, write_forms

SHAPE = [1, 4, 4, 4]
OP_TYPES = [
    "add",
    "mul",
    "sub",
    "tanh",
    "abs",
    "conv_2d",
    "concatenation",
    "split",
    "reshape",
    "quantize",
    "dequantize",
    "rnn",
    "slice",
    "greater",
    "less",
    "read_variable",
    "var_handle",
    "assign_variable",
    "shape",
    "transpose",
]
# Those that keep every bit.
REWRITES = ["PACK_TO_CONCATENATION", "UNPACK_TO_SLICES", "SPLIT_TO_SLICES", "SUB_TO_ADD"]


class RandomGraph:
    """Every step takes tensors of SHAPE from the pool, and adds more."""

    def __init__(self, rng, graph, pool, depth):
        self.rng, self.g, self.pool, self.depth = rng, graph, pool, depth
        self.half_weights = self.state = None

    def pick(self):
        return self.pool[-1 - min(self.rng.geometric(0.4) - 1, len(self.pool) - 1)]

    def grow(self, count):
        steps = [self.unary, self.unary, self.binary, self.binary, self.conv, self.shared_conv]
        steps += [self.concat_and_split, self.quantized, self.in_rank_5]
        if self.depth < 2:
            steps += [self.loop, self.branch]
        if self.depth == 0:
            steps += [self.recurrent, self.accumulate, self.run_time_reshape]
        for _ in range(count):
            self.pool.append(steps[self.rng.integers(len(steps))]())
        return self.pool[-1]

    def unary(self):
        return self.g.op(self.rng.choice(["TANH", "ABS"]), [self.pick()])

    def binary(self):
        return self.g.binary(self.rng.choice(["ADD", "MUL", "SUB"]), self.pick(), self.pick())

    def conv(self):
        return self.g.conv(self.pick(), self.g.constant(weights(self.rng, 4, 3, 3, 4)))

    def shared_conv(self):
        if self.half_weights is None:
            half = self.g.constant(weights(self.rng, 4, 3, 3, 4).astype(np.float16))
            self.half_weights = self.g.op(
                "DEQUANTIZE", [half], self.g.tensor([4, 3, 3, 4]), version=3
            )
        return self.g.conv(self.pick(), self.half_weights)

    def concat_and_split(self):
        g, options = self.g, table("ConcatenationOptions", axis=0)
        joined = g.op("CONCATENATION", [self.pick(), self.pick()], g.tensor([2, 4, 4, 4]), options)
        halves = [g.tensor(SHAPE), g.tensor(SHAPE)]
        g.op(
            "SPLIT", [g.ints(0), g.op("TANH", [joined])], halves, table("SplitOptions", numSplits=2)
        )
        self.pool.append(halves[0])
        return halves[1]

    def in_rank_5(self):
        g, axis = self.g, int(self.rng.integers(-5, 5))
        shape = list(np.stack([np.empty(SHAPE)] * 2, axis).shape)
        x = g.op(
            "PACK",
            [self.pick(), self.pick()],
            g.tensor(shape),
            table("PackOptions", valuesCount=2, axis=axis),
        )
        y = g.binary("SUB", g.op("TANH", [x]), x)
        order = list(range(5))
        a, b = self.rng.choice([i for i in order if shape[i] == 4], 2, replace=False)
        order[a], order[b] = order[b], order[a]
        halves = [g.tensor(SHAPE), g.tensor(SHAPE)]
        g.op(
            "UNPACK",
            [g.op("TRANSPOSE", [y, g.ints(order)])],
            halves,
            table("UnpackOptions", num=2, axis=axis),
        )
        self.pool.append(halves[0])
        return halves[1]

    def quantized(self):
        g = self.g
        narrow = g.op(
            "QUANTIZE", [self.pick()], g.tensor(SHAPE, "INT8", quantization=quantization(0.05))
        )
        return g.op("DEQUANTIZE", [g.binary("ADD", narrow, narrow)], g.tensor(SHAPE), version=2)

    def body(self, graph, x):
        return RandomGraph(self.rng, graph, [x], self.depth + 1).grow(3)

    def loop(self):
        return models.add_loop(self.g, self.pick(), 2, self.body)

    def branch(self):
        return models.add_branch(self.g, self.pick(), self.body, self.body)

    def recurrent(self):
        flat = self.g.reshape(self.pick(), [8, 8])
        y, self.state = models.add_rnn(
            self.g, self.rng, flat, self.state if self.rng.random() < 0.5 else None
        )
        return self.g.reshape(y, SHAPE)

    def accumulate(self):
        return models.add_accumulator(self.g, "total", self.pick())

    def run_time_reshape(self):
        g = self.g
        shape = g.op(
            "SHAPE", [self.pick()], g.tensor([4], "INT32"), table("ShapeOptions", outType=2)
        )
        return g.op("RESHAPE", [self.pick(), shape])


def random_model(rng):
    model = Model()
    g = model.main
    models.add_initializer(g, "total", np.ones(SHAPE, np.float32))
    pool = [g.input(SHAPE), g.input(SHAPE)]
    last = RandomGraph(rng, g, pool, 0).grow(rng.integers(4, 25))
    g.returns(*dict.fromkeys([last, *rng.choice(pool[2:], 2).tolist()]))
    if rng.random() < 0.5:
        g.export("serve")
    return model


def random_profile(rng, path):
    def rewrites():
        chosen = [name for name in [*REWRITES, "REDUCE_RANK"] if rng.random() < 0.8]
        return "".join(f" rewrites: REWRITE_{name}" for name in chosen)

    accelerators = [
        device(
            name,
            ops=[op for op in OP_TYPES if rng.random() < 0.7 or op in ("reshape", "slice")],
            fixed_us=rng.uniform(1, 80),
            launch_us=rng.uniform(0, 100),
            transfer_us=rng.uniform(0, 30),
            extra=("npu_plugin: true" if name == "DSP" else "") + rewrites(),
            rules=f"single_batch: {rng.integers(2)} dynamic_tensors: {rng.integers(2)} "
            f"max_rank: {rng.choice([4, 4, 5])}",
        )
        for name in ("GPU", "DSP")
    ]
    return write_profile(path, *accelerators)


@pytest.mark.parametrize("seed", range(60))
def test_random_graph_keeps_its_outputs(seed, tmp_path):
    rng = np.random.default_rng(seed)
    model = random_model(rng).save(tmp_path / "model.tflite")
    flags = ["--profile", random_profile(rng, tmp_path / "chip.textproto")]
    flags += ["--strategy", rng.choice(["best", "best", "first-fit"])]
    reference = Reference(model)
    forms = write_forms(model, tmp_path / "forms", *flags)
    check_forms(reference, forms)

    outlined, inlined = tmp_path / "outlined.mlir", tmp_path / "inlined.tflite"
    tacctl("partition", model, "-o", outlined, *flags)
    tacctl("convert", outlined, "-o", inlined)
    reference.check(WholeModel(inlined))
    for planned in (outlined, forms["--composites"]):
        tacctl("partition", planned, "-o", inlined, *flags)
        reference.check(WholeModel(inlined))
    tacctl("convert", model, "-o", inlined)
    assert_same_fields(model, inlined)


def test_random_profiles_make_many_cuts_and_rewrites(tmp_path):
    cuts = rewrites = 0
    for seed in range(10):
        rng = np.random.default_rng(seed)
        model = random_model(rng).save(tmp_path / "model.tflite")
        plan = plan_of(model, "--profile", random_profile(rng, tmp_path / "chip"))
        cuts, rewrites = cuts + len(offloaded(plan)), rewrites + len(plan["rewrites"])
    assert cuts >= 20 and rewrites >= 10


@pytest.fixture
def saturated(rng, tmp_path):
    """A stateful model whose output is always 0, so only its inner tensors can show damage."""
    model = Model()
    g = model.main
    hidden, _ = models.add_rnn(g, rng, g.dense(g.input([1, 16]), g.constant(weights(rng, 16, 16))))
    g.returns(g.op("RELU", [g.op("NEG", [g.op("ABS", [hidden])])]))
    path = model.save(tmp_path / "model.tflite")
    profile = write_profile(tmp_path / "chip", device("GPU", ["fully_connected", "abs"]))
    return Reference(path), write_forms(path, tmp_path / "forms", "--profile", profile)


def corrupt_weight(model):
    data = max((b for b in model.buffers if b.data is not None), key=lambda b: len(b.data) == 1024)
    data.data = data.data.copy()
    data.data[2] ^= 0x10


@pytest.mark.parametrize("flag", ["-o", "--composites", "--signatures", "--split"])
def test_the_comparison_notices_a_corrupt_weight(saturated, flag):
    reference, forms = saturated
    path = forms[flag] / "func_0_GPU_FLOAT.tflite" if flag == "--split" else forms[flag]
    check_forms(reference, {flag: forms[flag]})
    model = load(path)
    corrupt_weight(model)
    save(model, path)
    with pytest.raises(AssertionError, match="call 0, tensor"):
        check_forms(reference, {flag: forms[flag]})


def test_the_comparison_notices_lost_state(saturated):
    reference, forms = saturated

    class Forgetful:
        def run(self, key, inputs):
            return SteppedModel(forms["--split"]).run(key, inputs)

    with pytest.raises(AssertionError, match="call 1, tensor"):
        reference.check(Forgetful())
