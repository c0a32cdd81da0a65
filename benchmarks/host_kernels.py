"""Times generated layers in LiteRT on this machine, and fits a host that `calibrate` may start
from. Run it through scripts/fit-host. No layer comes from a public model.
"""

import argparse
import csv
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import schema_py_generated as schema

from closed_loop import measure
from harness.builder import Model, quantization, table, weights
from harness.programs import ROOT, tacctl

PROCESSORS = {
    "slow_int8": "whose 8-bit products are no faster than float",
    "fast_int8": "with instructions for 8-bit dot products",
}
SIZES_PER_KIND = 10
# Copies of a small layer share one call of the interpreter, whose own time then hardly counts.
MOST_COPIES = 32
ELEMENTS_PER_CALL = 400_000
NARROW = ("INT8", "UINT8", "INT16")
HYBRID = ("HYBRID", "INT4", "BLOCKWISE")
BLOCK = 32
# The weights or the cache of a language model do not fit in the processor's caches.
STREAMED_BYTES = 64_000_000
# About the number of weights in all the layers of a small transformer.
STACK_WEIGHTS = 24_000_000
STACK_BLOCKS = 12


class Layers:
    """Each public method adds one layer that reads `self.x`, and returns its result."""

    def __init__(self, seed: int, precision: str) -> None:
        self.rng, self.precision = np.random.default_rng(seed), precision
        self.dtype = precision if precision in NARROW else "FLOAT32"
        self.g = Model().main
        self.side = self.pick(1, 2, 7, 14, 14, 28, 28, 56, 56, 112)
        self.channels = self.pick(
            *(c for c in (8, 16, 24, 32, 64, 128, 256, 512) if c * self.side <= 4000)
        )
        self.units = self.channels * self.pick(1, 2, 4) // self.pick(1, 2)
        self.window, self.stride = self.pick(3, 3, 5), self.pick(1, 1, 2)
        self.shape = [1, self.side, self.side, self.channels]
        self.x = self.g.input(self.shape, self.dtype, **self.scale())
        self.choice = int(self.rng.integers(1000))
        self.tokens, self.width = self.pick(64, 128, 200, 400), self.pick(192, 384, 576, 768)
        self.copies = int(
            np.clip(
                ELEMENTS_PER_CALL // max(int(np.prod(self.shape)), self.units * self.channels),
                1,
                MOST_COPIES,
            )
        )

    def pick(self, *values: int) -> int:
        return int(self.rng.choice(values))

    def one_of(self, *names: str) -> str:
        return names[self.choice % len(names)]

    def scale(self, size: float = 0.05, dtype: str = "") -> dict[str, Any]:
        dtype = dtype or self.dtype
        # A real int8 activation's zero point is rarely 0, and XNNPACK takes some ops only if it is.
        zero = {"INT8": 3, "UINT8": 128}.get(dtype, 0)
        return {"quantization": quantization(size, zero)} if dtype in NARROW else {}

    def result(self, *shape: int) -> int:
        return int(self.g.tensor(shape or self.shape, self.dtype, **self.scale()))

    def filter(self, shape: list[int], axis: int) -> list[int]:
        channels = shape[axis]
        if self.precision == "FLOAT32":
            kernel = self.g.constant(self.rng.standard_normal(shape, np.float32))
        elif self.precision == "UINT8":
            kernel = self.g.constant(self.rng.integers(0, 255, shape, np.uint8), **self.scale(0.01))
        elif self.precision in ("INT4", "BLOCKWISE"):
            kernel = self.nibbles(shape)
        else:
            scales = quantization([0.01] * channels)
            scales.quantizedDimension = axis
            kernel = self.g.constant(
                self.rng.integers(-127, 127, shape, np.int8), quantization=scales
            )
        if self.dtype == "FLOAT32":
            return [kernel, self.g.constant(np.zeros(channels, np.float32))]
        bias = np.zeros(channels, np.int64 if self.dtype == "INT16" else np.int32)
        scales = quantization([0.0005] * (1 if self.dtype == "UINT8" else channels))
        return [kernel, self.g.constant(bias, quantization=scales)]

    def nibbles(self, shape: list[int]) -> int:
        """A matrix of 4-bit weights."""
        scales = quantization([0.01] * shape[0])
        if self.precision == "BLOCKWISE":
            halves = self.g.constant(np.full([shape[0], shape[1] // BLOCK], 0.01, np.float16))
            blocks = table("BlockwiseQuantization", scales=halves, zeroPoints=-1, blockSize=BLOCK)
            kind = schema.QuantizationDetails.BlockwiseQuantization
            scales = table("QuantizationParameters", details=blocks, detailsType=kind)
        data = self.g.model.buffer(self.rng.bytes(shape[0] * shape[1] // 2))
        return int(self.g.tensor(shape, "INT4", buffer=data, quantization=scales))

    def activations(self, *shape: int) -> int:
        """An input of a transformer's size, which is large enough to be timed alone."""
        self.copies = 1
        return int(self.g.input(shape, self.dtype, **self.scale()))

    def product(self, x: int, rows: int, channels: int, units: int) -> Any:
        operands = [x, *self.filter([units, channels], 0)]
        options = table("FullyConnectedOptions")
        return self.g.op("FULLY_CONNECTED", operands, self.result(rows, units), options)

    def convolution(self) -> Any:
        return self.g.conv(self.x, *self.filter([self.units, 3, 3, self.channels], 0), self.stride)

    def stem(self) -> Any:
        image = self.g.input([1, 2 * self.side, 2 * self.side, 3], self.dtype, **self.scale())
        return self.g.conv(image, *self.filter([self.channels, 3, 3, 3], 0), 2)

    def pointwise(self) -> Any:
        return self.g.conv(self.x, *self.filter([self.units, 1, 1, self.channels], 0))

    def depthwise(self) -> Any:
        kernel = self.filter([1, self.window, self.window, self.channels], 3)
        return self.g.conv(self.x, *kernel, self.stride, depthwise=True)

    def bottleneck(self) -> Any:
        """A 1x1 convolution with enough channels to separate the costs of flops and of reading."""
        side, narrow = self.pick(7, 14, 28), self.pick(48, 96, 160)
        channels, units = self.rng.permutation([narrow, 6 * narrow]).tolist()
        x = self.activations(1, side, side, channels)
        return self.g.conv(x, *self.filter([units, 1, 1, channels], 0))

    def wide_depthwise(self) -> Any:
        side, channels = self.pick(7, 14, 28), self.pick(288, 576, 960)
        kernel = self.filter([1, self.window, self.window, channels], 3)
        return self.g.conv(self.activations(1, side, side, channels), *kernel, 1, depthwise=True)

    def inverted_residual_stack(self) -> Any:
        """A chain of MobileNetV2's blocks, each reading the result of the one before."""
        side = self.pick(7, 14, 28, 56)
        # As in real networks, a smaller image has more channels, in multiples of 8.
        narrow = self.pick(1, 2) * 672 // side // 8 * 8
        x, wide = self.activations(1, side, side, narrow), self.pick(4, 6) * narrow
        for _ in range(STACK_BLOCKS):
            y = self.g.conv(x, *self.filter([wide, 1, 1, narrow], 0))
            kernel = self.filter([1, self.window, self.window, wide], 3)
            y = self.g.conv(y, *kernel, 1, depthwise=True)
            x = self.g.binary("ADD", x, self.g.conv(y, *self.filter([narrow, 1, 1, wide], 0)))
        return x

    def grouped(self) -> Any:
        depth = [1, 4, 8][self.choice % 3]
        return self.g.conv(self.x, *self.filter([self.channels, 3, 3, depth], 0), self.stride)

    def volume(self) -> Any:
        side, channels = min(self.side, 14), min(self.channels, 64)
        clip = self.activations(1, 4, side, side, channels)
        options = table("Conv3DOptions", strideD=1, strideW=1, strideH=1)
        return self.g.op(
            "CONV_3D", [clip, *self.filter([3, 3, 3, channels, channels], 4)], None, options
        )

    def dense(self) -> Any:
        return self.product(self.x, self.side**2, self.channels, self.units)

    def projection(self) -> Any:
        channels, units = self.rng.permutation([self.width, self.width * self.pick(1, 4)]).tolist()
        return self.product(self.activations(self.tokens, channels), self.tokens, channels, units)

    def feed_forward_stack(self) -> Any:
        """A transformer's feed-forward layers, with too many weights to stay in the cache."""
        x, hidden = self.activations(self.tokens, self.width), 4 * self.width
        for _ in range(STACK_WEIGHTS // (2 * self.width * hidden)):
            x = self.product(x, self.tokens, self.width, hidden)
            # The logistic keeps the values finite.
            x = self.g.op("LOGISTIC", [self.product(x, self.tokens, hidden, self.width)])
        return x

    def vector_product(self) -> Any:
        vector = self.g.input([1, 2 * self.channels], self.dtype, **self.scale())
        return self.product(vector, 1, 2 * self.channels, self.units)

    def decoding(self) -> Any:
        vector, units = self.activations(1, self.width), 4 * self.width
        size = {"FLOAT32": 4, "INT4": 0.5, "BLOCKWISE": 0.5}.get(self.precision, 1)
        self.copies = int(STREAMED_BYTES / (size * units * self.width))
        return self.product(vector, 1, self.width, units)

    def attention(self) -> Any:
        heads, depth, keys = self.pick(3, 6), self.pick(32, 64), self.tokens * self.pick(1, 1, 4)
        gives_scores = self.choice % 2 == 0
        inner, outer = (depth, keys) if gives_scores else (keys, depth)
        left = self.activations(1, heads, self.tokens, inner)
        right = self.activations(1, heads, keys, depth)
        options = table("BatchMatMulOptions", adjY=gives_scores)
        result = self.result(1, heads, self.tokens, outer)
        return self.g.op("BATCH_MATMUL", [left, right], result, options)

    def cached_attention(self) -> Any:
        keys = 8 * self.tokens
        operands = [self.activations(1, 3, 3, 64), self.activations(1, 3, keys, 64)]
        self.copies = MOST_COPIES
        options = table("BatchMatMulOptions", adjY=True)
        return self.g.op("BATCH_MATMUL", operands, self.result(1, 3, 3, keys), options)

    def normalization(self) -> Any:
        """A layer norm's variance. The means then carry the cost of the squared difference, which
        is many times that of other element-wise ops where XNNPACK leaves it."""

        def mean(x: int) -> Any:
            options = table("ReducerOptions", keepDims=True)
            return self.g.op("MEAN", [x, self.g.ints([2])], self.result(1, self.tokens, 1), options)

        x = self.activations(1, self.tokens, self.width)
        return mean(self.g.op("SQUARED_DIFFERENCE", [x, mean(x)]))

    def gelu(self) -> Any:
        x = self.activations(1, self.tokens, 4 * self.width)
        return self.g.op("GELU", [x], options=table("GeluOptions"))

    def broadcast(self) -> Any:
        x = self.activations(1, self.tokens, self.width)
        other = self.activations(*[[1, self.tokens, 1], [self.width]][self.choice // 2 % 2])
        return self.g.binary(self.one_of("ADD", "MUL"), x, other)

    def embedding(self) -> Any:
        rows, _ = self.filter([1024, self.width], 0)
        operands = [self.g.input([self.tokens], "INT32"), rows]
        return self.g.op("EMBEDDING_LOOKUP", operands, self.result(self.tokens, self.width))

    def padded(self) -> Any:
        side, paddings = self.side + 2, self.g.ints([[0, 0], [1, 1], [1, 1], [0, 0]])
        x = self.g.op("PAD", [self.x, paddings], self.result(1, side, side, self.channels))
        return self.g.conv(x, *self.filter([1, 3, 3, self.channels], 3), 2, depthwise=True)

    def pool(self) -> Any:
        window = table(
            "Pool2DOptions", strideW=2, strideH=2, filterWidth=self.window, filterHeight=self.window
        )
        side = -(-self.side // 2)
        name = self.one_of("AVERAGE_POOL_2D", "MAX_POOL_2D")
        return self.g.op(name, [self.x], self.result(1, side, side, self.channels), window)

    def mean(self) -> Any:
        options = table("ReducerOptions", keepDims=True)
        return self.g.op(
            "MEAN", [self.x, self.g.ints([1, 2])], self.result(1, 1, 1, self.channels), options
        )

    def softmax(self) -> Any:
        self.shape = [1, self.pick(3, 6), self.tokens, self.tokens * self.pick(1, 1, 4)]
        self.x = self.activations(*self.shape)
        return self.g.op(
            "SOFTMAX", [self.x], self.probabilities(), table("SoftmaxOptions", beta=1.0)
        )

    def probabilities(self) -> int:
        steps, zero = {"INT8": (256, -128), "INT16": (32768, 0)}.get(self.dtype, (256, 0))
        scale = {"quantization": quantization(1 / steps, zero)} if self.dtype in NARROW else {}
        return int(self.g.tensor(self.shape, self.dtype, **scale))

    def arithmetic(self) -> Any:
        other = self.g.input(self.shape, self.dtype, **self.scale())
        return self.g.binary(self.one_of("ADD", "MUL"), self.x, other)

    def curve(self) -> Any:
        name = "LOGISTIC" if self.dtype == "INT16" else self.one_of("HARD_SWISH", "LOGISTIC")
        return self.g.op(name, [self.x], self.probabilities() if name == "LOGISTIC" else None)

    def conversion(self) -> Any:
        if self.dtype != "FLOAT32":
            return self.g.op("DEQUANTIZE", [self.x], self.g.tensor(self.shape))
        return self.g.op(
            "QUANTIZE", [self.x], self.g.tensor(self.shape, "INT8", **self.scale(dtype="INT8"))
        )

    def upsampling(self) -> Any:
        shape = [1, 2 * self.side, 2 * self.side, self.channels // 2]
        kernel, bias = self.filter([shape[3], self.window - 1, self.window - 1, self.channels], 0)
        options = table("TransposeConvOptions", strideH=2, strideW=2)
        return self.g.op(
            "TRANSPOSE_CONV",
            [self.g.ints(shape), kernel, self.x, bias],
            self.result(*shape),
            options,
            3,
        )

    def lstm(self) -> Any:
        g, cells, steps = self.g, min(self.units, 256), self.side
        gates = [g.constant(weights(self.rng, cells, n)) for n in [self.channels] * 4 + [cells] * 4]
        biases = [g.constant(np.zeros(cells, np.float32)) for _ in range(4)]
        state = [g.tensor([1, cells], isVariable=True) for _ in range(2)]
        operands = [g.input([1, steps, self.channels]), *gates, -1, -1, -1, *biases, -1, -1, *state]
        options = table("UnidirectionalSequenceLSTMOptions", fusedActivationFunction=4)
        return g.op("UNIDIRECTIONAL_SEQUENCE_LSTM", operands, self.result(1, steps, cells), options)

    def transpose(self) -> Any:
        order = [[0, 3, 1, 2], [0, 2, 1, 3], [0, 1, 3, 2]][self.choice % 3]
        return self.g.op(
            "TRANSPOSE",
            [self.x, self.g.ints(order)],
            self.result(*(self.shape[axis] for axis in order)),
        )

    def resize(self) -> Any:
        side = 2 * self.side
        operands = [self.x, self.g.ints([side, side])]
        return self.g.op(
            "RESIZE_BILINEAR",
            operands,
            self.result(1, side, side, self.channels),
            table("ResizeBilinearOptions"),
        )

    def copy(self) -> Any:
        g, side, channels = self.g, self.side, self.channels
        name = self.one_of("CONCATENATION", "PAD", "SLICE")
        if name == "CONCATENATION":
            options = table("ConcatenationOptions", axis=3)
            return g.op(name, [self.x, self.x], self.result(1, side, side, 2 * channels), options)
        if name == "PAD":
            paddings = g.ints([[0, 0], [1, 1], [1, 1], [0, 0]])
            return g.op(name, [self.x, paddings], self.result(1, side + 2, side + 2, channels))
        half = [1, side, side, channels // 2]
        return g.op(name, [self.x, g.ints([0] * 4), g.ints(half)], self.result(*half))

    def reshape(self) -> Any:
        return self.g.reshape(self.x, [self.side**2, self.channels])


PRODUCTS = (
    Layers.convolution,
    Layers.stem,
    Layers.pointwise,
    Layers.depthwise,
    Layers.dense,
    Layers.vector_product,
    Layers.grouped,
    Layers.bottleneck,
    Layers.wide_depthwise,
)
TRANSFORMER = (
    Layers.projection,
    Layers.attention,
    Layers.softmax,
    Layers.normalization,
    Layers.gelu,
    Layers.broadcast,
)
OTHERS = (
    Layers.padded,
    Layers.pool,
    Layers.mean,
    Layers.conversion,
    Layers.upsampling,
    Layers.transpose,
    Layers.arithmetic,
    Layers.curve,
    Layers.resize,
    Layers.copy,
    Layers.reshape,
)


def models(folder: Path) -> Iterator[tuple[Path, str]]:
    """Each model, with its family."""
    kinds: list[tuple[Callable[[Layers], Any], str]] = [
        *((kind, precision) for kind in PRODUCTS + OTHERS for precision in ("FLOAT32", *NARROW)),
        *((kind, precision) for kind in TRANSFORMER for precision in ("FLOAT32", "INT8", "INT16")),
        # `dense` has no hybrid form here. Quantizing a row takes a fixed time, for which there is
        # no coefficient, and its narrow rows would inflate the fitted cost of a byte.
        *((Layers.projection, precision) for precision in HYBRID),
        *((Layers.decoding, precision) for precision in ("FLOAT32", "INT8", *HYBRID)),
        (Layers.cached_attention, "FLOAT32"),
        (Layers.embedding, "FLOAT32"),
        (Layers.embedding, "HYBRID"),
        (Layers.volume, "FLOAT32"),
        (Layers.lstm, "FLOAT32"),
        (Layers.convolution, "HYBRID"),
        (Layers.depthwise, "HYBRID"),
        (Layers.vector_product, "HYBRID"),
        (Layers.pointwise, "HYBRID"),
        *((Layers.feed_forward_stack, precision) for precision in ("FLOAT32", *HYBRID)),
        *((Layers.inverted_residual_stack, precision) for precision in ("FLOAT32", "INT8")),
    ]
    for number, (kind, precision) in enumerate(kinds):
        for size in range(SIZES_PER_KIND):
            layers = Layers(number * SIZES_PER_KIND + size, precision)
            first = kind(layers)
            layers.g.returns(first, *(kind(layers) for _ in range(layers.copies - 1)))
            yield (
                layers.g.model.save(folder / f"{kind.__name__}_{precision.lower()}_{size}.tflite"),
                str(size),
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("processor", choices=PROCESSORS, help="the kind that this machine has")
    processor = parser.parse_args().processor
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        families = dict(models(scratch))
        idle = Model()
        idle.main.returns(idle.main.input([1]))
        empty = idle.save(scratch / "empty.tflite")
        # In groups, as the interpreters of all models would not fit in memory.
        paths = [empty, *families]
        times: dict[Path, float] = {}
        for first in range(0, len(paths), 100):
            times |= measure(paths[first : first + 100], seconds=0.002)
        call_us = times.pop(empty)
        with open(scratch / "times.csv", "w", newline="") as file:
            rows = [
                (path, "CPU", max(us - call_us, 0.1), families[path]) for path, us in times.items()
            ]
            csv.writer(file).writerows([("model", "device", "latency_us", "family"), *rows])
        start = Path(__file__).with_name("host_start.textproto")
        out = ROOT / "cost_models" / "calibration" / f"xnnpack_{processor}.textproto"
        about = [
            "--description",
            f"LiteRT's default kernels on one x86 core {PROCESSORS[processor]}",
            "--source",
            "Fitted to generated layers",
        ]
        print(
            tacctl("calibrate", scratch / "times.csv", "--profile", start, "-o", out, *about).stdout
        )


if __name__ == "__main__":
    main()
