"""Cases whose time or memory could grow faster than their size, each as a command for a size."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from harness.builder import Model, table
from harness.profiles import device, write_profile

Arguments = list[str | Path]


@dataclass
class Case:
    name: str
    unit: str
    # The smaller size. The larger is ten times that.
    size: int
    # From the size, the folder of public data and an empty folder, makes tacctl's arguments.
    prepare: Callable[[int, Path, Path], Arguments]

    @property
    def sizes(self) -> tuple[int, int]:
        return self.size, 10 * self.size


def alternating_chain(ops: int) -> Model:
    g = Model().main
    x = g.input([1, 64])
    for index in range(ops):
        x = g.op("ABS" if index % 2 else "TANH", [x])
    g.returns(x)
    return g.model


def transformer(layers: int, tokens: int = 16, width: int = 32) -> Model:
    """A decoder whose layers each take and return a cache, and share one mask."""
    g = Model().main
    x, mask = g.input([tokens, width]), g.input([tokens, tokens])
    caches = []

    def dense(tensor: int) -> int:
        return int(g.dense(tensor, g.constant(np.ones((width, width), np.float32))))

    for _ in range(layers):
        normal = g.op("L2_NORMALIZATION", [x], options=table("L2NormOptions"))
        query, key, value = dense(normal), dense(normal), dense(normal)
        key, value = (g.binary("ADD", own, g.input([tokens, width])) for own in (key, value))
        caches += [key, value]
        transposed = table("BatchMatMulOptions", adjY=True)
        scores = g.op("BATCH_MATMUL", [query, key], g.like(mask), transposed)
        softmax = table("SoftmaxOptions", beta=1.0)
        shares = g.op("SOFTMAX", [g.binary("ADD", scores, mask)], options=softmax)
        mixed = g.op("BATCH_MATMUL", [shares, value], g.like(x), table("BatchMatMulOptions"))
        x = g.binary("ADD", x, dense(mixed))
        x = g.binary("ADD", x, dense(g.op("TANH", [dense(x)])))
    g.returns(x, *caches)
    return g.model


def unrolled_rnn(steps: int, width: int = 256) -> Model:
    """The steps share their weights, and their results are joined at the end."""
    g = Model().main
    inputs = g.input([steps, width])
    pieces = [g.tensor([1, width]) for _ in range(steps)]
    g.op("SPLIT", [g.ints(0), inputs], pieces, table("SplitOptions", numSplits=steps))
    forward, recurrent = (g.constant(np.ones((width, width), np.float32)) for _ in range(2))
    states = [g.input([1, width])]
    for piece in pieces:
        mixed = g.binary("ADD", g.dense(piece, forward), g.dense(states[-1], recurrent))
        states.append(g.op("TANH", [mixed]))
    g.returns(g.op("CONCATENATION", states[1:], g.like(inputs), table("ConcatenationOptions")))
    return g.model


def chip(folder: Path, *ops: str) -> Arguments:
    gpu = device("GPU", ops, launch_us=10, transfer_us=5)
    return ["--profile", write_profile(folder / "chip.textproto", gpu)]


def summary(ops: int, _: Path, folder: Path) -> Arguments:
    model = alternating_chain(ops).save(folder / "chain.tflite")
    return ["explain", model, "--summary", *chip(folder, "tanh")]


def name_rules(rules: int, _: Path, folder: Path) -> Arguments:
    model = alternating_chain(2 * rules).save(folder / "chain.tflite")
    lines = (f"--forbid\nname:^main/{2 * rule + 1}$=GPU\n" for rule in range(rules))
    (folder / "rules").write_text("".join(lines))
    return ["partition", model, f"@{folder / 'rules'}", *chip(folder, "tanh", "abs")]


def split(layers: int, _: Path, folder: Path) -> Arguments:
    model = transformer(layers).save(folder / "transformer.tflite")
    profile = chip(folder, "fully_connected", "batch_matmul", "add", "tanh")
    return ["partition", model, "--split", folder / "split", *profile]


def many_devices(devices: int, shared: Path, folder: Path) -> Arguments:
    types = ["fully_connected", "conv_2d", "depthwise_conv_2d", "add", "mul", "sub", "reshape"]
    types += ["transpose", "batch_matmul", "mean", "logistic", "softmax", "strided_slice"]
    accelerators = [
        # Each lacks another few types, and has its own costs.
        device(f"NPU{n}", [t for i, t in enumerate(types) if (i + n) % 5], 1 + n % 4, 1 + n, 50, 5)
        for n in range(devices)
    ]
    model = next((shared / "models").glob("conformer*.tflite"))
    return ["explain", model, "--profile", write_profile(folder / "chip.textproto", *accelerators)]


def rnn(steps: int, _: Path, folder: Path) -> Arguments:
    model = unrolled_rnn(steps).save(folder / "rnn.tflite")
    return ["partition", model, "-o", folder / "out.tflite"]


CASES = [
    Case("`explain --summary`", "ops", 10_000, summary),
    Case("`name:` rules, on twice as many ops", "rules", 500, name_rules),
    Case("`--split` of a transformer", "layers", 32, split),
    Case("`explain` of the Conformer", "accelerators", 3, many_devices),
    Case("An unrolled RNN", "steps", 100, rnn),
]
