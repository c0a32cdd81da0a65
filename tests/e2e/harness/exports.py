"""Seeded graphs in the manner of an exporter: many layouts, broadcasts and constant operands."""

import math

import numpy as np

from harness.builder import Model, quantization, table, weights


class RandomExport:
    """Each step takes a tensor of any shape, and returns another."""

    def __init__(self, rng):
        self.rng, self.model = rng, Model()
        self.g = self.model.main
        self.pool = [self.g.input([self.pick(1, 1, 2), 4, 6, self.pick(2, 3)])]

    def build(self):
        steps = [self.transpose, self.reshape, self.binary] * 3 + [self.unary, self.convolution] * 2
        steps += [self.reduce, self.pad, self.slice, self.concatenate, self.dense, self.product]
        steps += [self.gather, self.select, self.cumsum, self.quantized, self.gelu, self.upsample]
        for _ in range(self.rng.integers(6, 30)):
            x = self.pool[-min(self.rng.geometric(0.75), len(self.pool))]
            y = self.pick(*steps)(x, list(self.g.shape(x)))
            if y is not None and 1 < math.prod(self.g.shape(y)) < 5000:
                self.pool.append(y)
        self.g.returns(*{self.pool[-1], self.pick(*self.pool[1:])})
        self.g.export("run")
        return self.model

    def pick(self, *values):
        return values[self.rng.integers(len(values))]

    def axis(self, shape):
        return int(self.rng.integers(len(shape)))

    def op(self, name, inputs, shape, options=None, **fields):
        made = table(options, **fields) if options else None
        return self.g.op(name, inputs, self.g.tensor([int(size) for size in shape]), made)

    def constant(self, shape):
        return self.g.constant(np.float32(self.rng.uniform(0.5, 1.5, shape)))

    def partner(self, shape):
        """A tensor that broadcasts to `shape`."""
        known = [x for x in self.pool if list(self.g.shape(x)) == shape]
        if known and self.rng.random() < 0.5:
            return self.pick(*known)
        sizes = [self.pick(1, size) for size in shape][self.rng.integers(len(shape) + 1) :]
        return self.g.input(sizes) if self.rng.random() < 0.2 else self.constant(sizes)

    def transpose(self, x, shape):
        order = self.rng.permutation(len(shape))
        return self.op("TRANSPOSE", [x, self.g.ints(order)], np.take(shape, order))

    def reshape(self, x, shape):
        axis = self.axis(shape)
        factor = self.pick(*(n for n in (1, 2, 3, 4) if shape[axis] % n == 0))
        split = [*shape[:axis], factor, shape[axis] // factor, *shape[axis + 1 :]]
        merged = [*shape[:axis], math.prod(shape[axis : axis + 2]), *shape[axis + 2 :]]
        return self.g.reshape(x, split if len(shape) < self.pick(3, 4, 4, 5, 6) else merged)

    def unary(self, x, shape):
        name = self.pick("TANH", "RELU", "RELU6", "LOGISTIC", "SOFTMAX", "LOG_SOFTMAX")
        if name == "SOFTMAX":
            return self.op(name, [x], shape, "SoftmaxOptions", beta=self.pick(1.0, 0.5))
        return self.op(name, [x], shape)

    def binary(self, x, shape):
        if len(shape) > 5:
            return None
        name = self.pick("ADD", "ADD", "SUB", "MUL", "MUL", "MAXIMUM")
        operands = [x, self.partner(shape)][:: self.pick(1, -1)]
        if name == "MAXIMUM":
            return self.op(name, operands, shape)
        activation = self.pick(0, 0, 0, 1, 3)
        options = f"{name.title()}Options"
        return self.op(name, operands, shape, options, fusedActivationFunction=activation)

    def reduce(self, x, shape):
        axes, keeps = sorted({self.axis(shape), self.axis(shape)}), self.pick(True, False)
        result = np.empty(shape).max(tuple(axes), keepdims=keeps).shape
        name = self.pick("MEAN", "SUM", "REDUCE_MAX")
        return self.op(name, [x, self.g.ints(axes)], result, "ReducerOptions", keepDims=keeps)

    def pad(self, x, shape):
        margins = self.rng.integers(2, size=(len(shape), 2))
        if len(shape) > 5:
            return None
        return self.op("PAD", [x, self.g.ints(margins)], shape + margins.sum(1))

    def slice(self, x, shape):
        if len(shape) > 5:
            return None
        begin = self.rng.integers(np.maximum(np.array(shape) - 1, 1))
        if self.pick(True, False):
            return self.op(
                "SLICE", [x, self.g.ints(begin), self.g.ints(shape - begin)], shape - begin
            )
        strides = [self.pick(1, 1, 2, -1) for _ in shape]
        part = np.empty(shape)[
            tuple(slice(b, None, s) for b, s in zip(begin, strides, strict=True))
        ]
        operands = [x, self.g.ints(begin), self.g.ints(begin), self.g.ints(strides)]
        mask = (1 << len(shape)) - 1
        return self.op("STRIDED_SLICE", operands, part.shape, "StridedSliceOptions", endMask=mask)

    def concatenate(self, x, shape):
        other = self.pick(self.constant(shape), self.unary(x, shape))
        axis = self.axis(shape)
        shape[axis] *= 2
        return self.op("CONCATENATION", [x, other], shape, "ConcatenationOptions", axis=axis)

    def convolution(self, x, shape):
        if len(shape) != 4:
            return None
        taps, stride = self.pick(1, 2, 3), self.pick(1, 2)
        filters = self.g.constant(weights(self.rng, 4, taps, taps, shape[3]))
        if self.pick(True, False):
            return self.g.conv(x, filters, self.constant([4]), stride)
        margins = np.array([[0, 0], *[[self.pick(0, 1, 1), 1]] * 2, [0, 0]])
        wide = shape + margins.sum(1)
        if min(wide[1:3]) < taps:
            return None
        operands = [self.op("PAD", [x, self.g.ints(margins)], wide), filters, self.constant([4])]
        result = [shape[0], *((wide[1:3] - taps) // stride + 1), 4]
        window = {"padding": 1, "strideH": stride, "strideW": stride}
        return self.op("CONV_2D", operands, result, "Conv2DOptions", **window)

    def upsample(self, x, shape):
        if len(shape) != 4:
            return None
        result = [shape[0], shape[1] * 2, shape[2] * 2, 2]
        filters = self.g.constant(weights(self.rng, 2, self.pick(2, 3, 4), 3, shape[3]))
        window = {"strideH": 2, "strideW": 2, "fusedActivationFunction": self.pick(0, 1)}
        operands = [self.g.ints(result), filters, x]
        return self.op("TRANSPOSE_CONV", operands, result, "TransposeConvOptions", **window)

    def dense(self, x, shape):
        keeps = len(shape) > 1 and self.pick(True, False)
        rows = shape[:-1] if keeps else [math.prod(shape[:-1])]
        operands = [
            x,
            self.g.constant(weights(self.rng, 4, shape[-1])),
            self.pick(-1, self.constant([4])),
        ]
        return self.op(
            "FULLY_CONNECTED", operands, [*rows, 4], "FullyConnectedOptions", keepNumDims=keeps
        )

    def product(self, x, shape):
        if not 2 <= len(shape) <= 4:
            return None
        x = self.op("TANH", [x], shape)
        other = self.pick(x, self.constant(shape), self.constant(shape[-2:]), self.g.input(shape))
        operands, adjoint = [x, other][:: self.pick(1, -1)], self.pick(True, False)
        size = shape[-1 if adjoint else -2]
        flags = {"adjX": adjoint, "adjY": not adjoint}
        return self.op(
            "BATCH_MATMUL", operands, [*shape[:-2], size, size], "BatchMatMulOptions", **flags
        )

    def gather(self, x, shape):
        axis = self.axis(shape)
        indices = self.rng.integers(shape[axis], size=self.pick((), (3,), (1, 2)))
        result = np.take(np.empty(shape), indices, axis).shape
        return self.op("GATHER", [x, self.g.ints(indices)], result, "GatherOptions", axis=axis)

    def select(self, x, shape):
        if len(shape) > 4:
            return None
        # The condition is of an input, as rounding could flip one on a computed value.
        operands = [self.g.input(shape), self.constant(shape[self.axis(shape) :])]
        computed = self.g.op("GREATER", operands, self.g.tensor(shape, "BOOL"))
        condition = self.pick(computed, self.g.constant(self.rng.random(shape) < 0.5))
        return self.op("SELECT_V2", [condition, x, self.partner(shape)], shape)

    def cumsum(self, x, shape):
        flags = {"exclusive": self.pick(True, False), "reverse": self.pick(True, False)}
        axis = self.g.ints(self.axis(shape) - self.pick(0, len(shape)))
        return self.op("CUMSUM", [x, axis], shape, "CumsumOptions", **flags)

    def quantized(self, x, shape):
        """Adds 8-bit arithmetic on a new input."""
        if len(shape) > 4:
            return None
        scale = {"quantization": quantization(0.02, 5)}
        steps = self.rng.integers(-50, 50, shape[self.axis(shape) :]).astype(np.int8)
        narrow = self.g.input(shape, "INT8", **scale)
        narrow = self.g.binary(self.pick("ADD", "SUB"), narrow, self.g.constant(steps, **scale))
        return self.op("ADD", [x, self.op("DEQUANTIZE", [narrow], shape)], shape, "AddOptions")

    def gelu(self, x, shape):
        def apply(name, a, b):
            b = self.g.constant(np.float32(b)) if isinstance(b, float) else b
            return self.g.binary(name, a, b)

        inner = apply("ADD", x, apply("MUL", apply("MUL", apply("MUL", x, x), x), 0.044715))
        gate = apply("ADD", self.op("TANH", [apply("MUL", inner, 0.7978846)], shape), 1.0)
        return apply("MUL", apply("MUL", gate, 0.5), x)
