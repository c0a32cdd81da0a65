"""Seeded models of one op, for each rewrite: across types, ranks, axes and activations."""

import numpy as np

from harness.builder import Model, quantization, table, weights

COPIED = ["FLOAT32", "INT8", "UINT8", "INT16", "INT32", "INT64", "BOOL"]
NARROW = ["INT8", "UINT8", "INT16"]
REAL = ["FLOAT32", *NARROW]


class OneOp:
    """Each method adds one op of a kind to `g`, and returns its results."""

    def __init__(self, rng, dtype, fenced=False):
        """A fenced op lies between reshapes, so that no tensor of it is one of the model's."""
        self.rng, self.dtype, self.fenced = rng, dtype, fenced
        self.model = Model()
        self.g = self.model.main
        self.scale = self.new_scale()

    def build(self, kind, *arguments):
        results = getattr(self, kind)(*arguments)
        results = results if isinstance(results, list) else [results]
        if self.fenced:
            results = [self.g.reshape(r, [int(np.prod(self.g.shape(r)))]) for r in results]
        self.g.returns(*results)
        return self.model

    def pick(self, *values):
        return values[self.rng.integers(len(values))]

    def between(self, low, high):
        return int(self.rng.integers(low, high, endpoint=True))

    def sizes(self, low, high, least=1):
        return [self.between(least, 4) for _ in range(self.between(low, high))]

    def axis(self, rank):
        return self.between(-rank, rank - 1)

    def activation(self):
        """None, RELU, RELU_N1_TO_1 or RELU6."""
        return {"fusedActivationFunction": self.between(0, 3)}

    def new_scale(self, size=None):
        if self.dtype not in NARROW:
            return {}
        size = size or self.rng.uniform(0.02, 0.06)
        if self.dtype == "INT16":
            return {"quantization": quantization(size / 256)}
        zero = self.between(-20, 20) + (128 if self.dtype == "UINT8" else 0)
        return {"quantization": quantization(size, zero)}

    def tensor(self, shape, scale=None):
        return self.g.tensor(shape, self.dtype, **(scale or self.scale))

    def input(self, shape, scale=None):
        outer = [int(np.prod(shape))] if self.fenced else shape
        x = self.g.input(outer, self.dtype, **(scale or self.scale))
        return self.g.reshape(x, shape) if self.fenced else x

    def constant(self, shape, scale=None):
        if self.dtype == "FLOAT32":
            return self.g.constant(np.float32(self.rng.uniform(0.5, 2, shape)))
        values = self.rng.integers(1, 100, shape).astype(self.dtype.lower())
        return self.g.constant(values, **(scale or self.scale))

    def pack(self):
        shape, count = self.sizes(0, 3), self.between(2, 4)
        axis = self.axis(len(shape) + 1)
        inputs = [self.input(shape)] + [
            self.pick(self.input, self.input, self.constant)(shape) for _ in range(count - 1)
        ]
        result = self.tensor(np.stack([np.empty(shape)] * count, axis).shape)
        return self.g.op("PACK", inputs, result, table("PackOptions", valuesCount=count, axis=axis))

    def unpack(self):
        shape = self.sizes(1, 4)
        axis = self.axis(len(shape))
        results = [self.tensor(np.delete(shape, axis).tolist()) for _ in range(shape[axis])]
        options = table("UnpackOptions", num=shape[axis], axis=axis)
        self.g.op("UNPACK", [self.input(shape)], results, options)
        return results[-2:]

    def split(self):
        shape = self.sizes(1, 4)
        axis, is_even = self.axis(len(shape)), self.pick(True, False)
        parts = [shape[axis]] * 3 if is_even else self.sizes(2, 3)
        results = [self.tensor(replaced(shape, axis, size)) for size in parts]
        x = self.input(replaced(shape, axis, sum(parts)))
        if is_even:
            operands, options = [self.g.ints(axis), x], table("SplitOptions", numSplits=3)
        else:
            sizes = self.g.ints([self.pick(-1, parts[0]), *parts[1:]])
            operands = [x, sizes, self.g.ints(axis)]
            options = table("SplitVOptions", numSplits=len(parts))
        self.g.op("SPLIT" if is_even else "SPLIT_V", operands, results, options)
        return results[-2:]

    def strided_slice(self):
        shape = self.sizes(1, 4, least=2)
        begin = [self.between(0, size - 1) for size in shape]
        end = [self.between(start + 1, size + 2) for start, size in zip(begin, shape, strict=True)]
        begin = [start - self.pick(0, size) for start, size in zip(begin, shape, strict=True)]
        end = [
            stop - self.pick(0, size) * (stop < size) for stop, size in zip(end, shape, strict=True)
        ]
        from_start, to_end, shrink = (self.between(0, 2 ** len(shape) - 1) for _ in range(3))
        from_start &= ~shrink
        index = tuple(
            start
            if shrink >> axis & 1
            else slice(
                None if from_start >> axis & 1 else start, None if to_end >> axis & 1 else stop
            )
            for axis, (start, stop) in enumerate(zip(begin, end, strict=True))
        )
        bounds = [self.g.ints(values) for values in (begin, end, [1] * len(shape))]
        options = table(
            "StridedSliceOptions", beginMask=from_start, endMask=to_end, shrinkAxisMask=shrink
        )
        result = self.tensor(np.empty(shape)[index].shape)
        return self.g.op("STRIDED_SLICE", [self.input(shape), *bounds], result, options)

    def squeeze(self):
        shape = self.sizes(1, 4)
        axis = self.axis(len(shape))
        shape[axis] = 1
        axes = self.pick([axis], [])
        result = self.tensor(np.squeeze(np.empty(shape), tuple(axes) or None).shape)
        return self.g.op(
            "SQUEEZE", [self.input(shape)], result, table("SqueezeOptions", squeezeDims=axes)
        )

    def expand_dims(self):
        shape = self.sizes(0, 3)
        axis = self.axis(len(shape) + 1)
        result = self.tensor(np.expand_dims(np.empty(shape), axis).shape)
        return self.g.op("EXPAND_DIMS", [self.input(shape), self.g.ints(axis)], result)

    def gather(self):
        shape = self.sizes(1, 3)
        axis = self.axis(len(shape))
        indices = self.rng.integers(0, shape[axis], self.pick([], self.sizes(2, 2)))
        result = self.tensor(np.take(np.empty(shape), indices, axis).shape)
        operands = [self.input(shape), self.g.ints(indices)]
        return self.g.op("GATHER", operands, result, table("GatherOptions", axis=axis))

    def slice(self, low, high):
        shape = self.sizes(low, high)
        begin = [0] * len(shape)
        sizes = list(shape)
        for axis in self.rng.choice(len(shape), 2):
            begin[axis] = self.between(0, shape[axis] - 1)
            sizes[axis] = self.between(1, shape[axis] - begin[axis])
        stated = [
            self.pick(-1, size) if start + size == extent else size
            for start, size, extent in zip(begin, sizes, shape, strict=True)
        ]
        operands = [self.input(shape), self.g.ints(begin), self.g.ints(stated)]
        return self.g.op("SLICE", operands, self.tensor(sizes))

    def concatenation(self, low, high):
        shape, parts = self.sizes(low, high), self.sizes(2, 3)
        axis = self.axis(len(shape))
        inputs = [self.input(replaced(shape, axis, size)) for size in parts]
        result = self.tensor(replaced(shape, axis, sum(parts)))
        return self.g.op("CONCATENATION", inputs, result, table("ConcatenationOptions", axis=axis))

    def pad(self):
        shape = self.sizes(1, 3, least=3)
        paddings = self.rng.integers(0, 3, (len(shape), 2))
        result = self.tensor(np.pad(np.empty(shape), paddings).shape)
        operands = [self.input(shape), self.g.ints(paddings)]
        if self.pick(True, False):
            return self.g.op("PAD", operands, result)
        return self.g.op(
            "MIRROR_PAD", operands, result, table("MirrorPadOptions", mode=self.between(0, 1))
        )

    def transpose(self):
        order = self.rng.permutation(self.between(5, 6))
        shape = self.sizes(len(order), len(order), least=2)
        for axis in self.rng.choice(len(order), len(order) - 4, replace=False):
            shape[axis] = 1
        result = self.tensor([shape[axis] for axis in order])
        return self.g.op("TRANSPOSE", [self.input(shape), self.g.ints(order)], result)

    def binary(self, names, low, high, same_rank=None):
        name, shape = self.pick(*names), self.sizes(low, high)
        other = list(shape)
        if shape:
            # One run of axes is broadcast.
            first = self.between(0, len(shape))
            last = self.between(first, len(shape))
            other[first:last] = [1] * (last - first)
            if not (self.pick(True, False) if same_rank is None else same_rank):
                other = other[self.between(1, len(shape)) :]
        keeps_scale = name in ("MAXIMUM", "MINIMUM")
        scales = [self.scale if keeps_scale else self.new_scale() for _ in range(2)]
        operands = [self.input(shape), self.pick(self.input, self.constant)(other, scales[0])]
        options = None
        if name in ("ADD", "SUB", "MUL", "DIV"):
            options = table(f"{name.title()}Options", **self.activation())
            if name in ("ADD", "SUB"):
                options.potScaleInt16 = False
        return self.g.op(
            name, self.pick(operands, operands[::-1]), self.tensor(shape, scales[1]), options
        )

    def unary(self, names, low, high):
        name, shape = self.pick(*names), self.sizes(low, high)
        scale = self.new_scale()
        if name in ("LOGISTIC", "SOFTMAX", "TANH") and scale:
            zeros = {"INT8": 0, "UINT8": 128} if name == "TANH" else {"INT8": -128, "UINT8": 0}
            steps = 32768 if self.dtype == "INT16" else 128 if name == "TANH" else 256
            scale = {"quantization": quantization(1 / steps, zeros.get(self.dtype, 0))}
        options = table("SoftmaxOptions", beta=1.0) if name == "SOFTMAX" else None
        return self.g.op(name, [self.input(shape)], self.tensor(shape, scale), options)

    def filter(self, shape, channel_axis, has_bias=True):
        """Weights and a bias; int8 ones have a scale for each channel half of the time."""
        channels = shape[channel_axis]
        if self.dtype == "FLOAT32":
            bias = np.float32(self.rng.standard_normal(channels))
            return [
                self.g.constant(weights(self.rng, *shape)),
                self.g.constant(bias) if has_bias else -1,
            ]
        is_unsigned = self.dtype == "UINT8"
        scales = self.rng.uniform(0.001, 0.004, 1 if is_unsigned else self.pick(1, channels))
        own = quantization(scales, 128 * is_unsigned)
        own.quantizedDimension = channel_axis if len(scales) > 1 else 0
        values = self.rng.integers(-127, 128, shape) + 128 * is_unsigned
        bias = self.rng.integers(-5000, 5000, channels).astype(
            np.int64 if self.dtype == "INT16" else np.int32
        )
        return [
            self.g.constant(values.astype(np.uint8 if is_unsigned else np.int8), quantization=own),
            self.g.constant(
                bias, quantization=quantization(scales * self.scale["quantization"].scale[0])
            ),
        ]

    def convolution(self):
        shape, stride = [self.between(1, 2), 6, 6, self.between(2, 5)], self.between(1, 2)
        window = {"strideH": stride, "strideW": stride} | self.activation()
        if self.pick(True, False):
            name, channels, options = "CONV_2D", 3, table("Conv2DOptions", **window)
            constants = self.filter([channels, 3, 3, shape[3]], 0)
        else:
            name, channels = "DEPTHWISE_CONV_2D", shape[3]
            options = table("DepthwiseConv2DOptions", depthMultiplier=1, **window)
            constants = self.filter([1, 3, 3, channels], 3)
        result = self.tensor([shape[0], 6 // stride, 6 // stride, channels], self.new_scale())
        return self.g.op(name, [self.input(shape), *constants], result, options)

    def transpose_conv(self):
        kernel, bias = self.filter([3, 3, 3, 2], 0)
        shape = [1, 8, 8, 3]
        operands = [self.g.ints(shape), kernel, self.input([1, 4, 4, 2]), bias]
        options = table("TransposeConvOptions", strideH=2, strideW=2)
        return self.g.op(
            "TRANSPOSE_CONV", operands, self.tensor(shape, self.new_scale()), options, 3
        )

    def fully_connected(self, keeps=None):
        shape, units = [*self.sizes(1, 3), 40], self.between(2, 9)
        keeps = self.pick(True, False) if keeps is None else keeps
        rows = shape[:-1] if keeps else [int(np.prod(shape[:-1]))]
        operands = [self.input(shape), *self.filter([units, 40], 0, self.pick(True, False))]
        options = table("FullyConnectedOptions", keepNumDims=keeps, **self.activation())
        return self.g.op(
            "FULLY_CONNECTED", operands, self.tensor([*rows, units], self.new_scale()), options, 6
        )

    def pool(self):
        options = table(
            "Pool2DOptions",
            strideH=2,
            strideW=2,
            filterHeight=3,
            filterWidth=3,
            **self.activation(),
        )
        name = self.pick("AVERAGE_POOL_2D", "MAX_POOL_2D")
        return self.g.op(name, [self.input([1, 6, 6, 3])], self.tensor([1, 3, 3, 3]), options)

    def mean(self, rescales=False):
        shape, keeps = self.sizes(4, 4, least=2), self.pick(True, False)
        axes = self.pick([1, 2], [2, 1], [-3, -2], [1, -2])
        sizes = np.empty(shape).sum(tuple(axes), keepdims=keeps).shape
        # A finer result would count the rounding at the input's scale several times over.
        scale = self.new_scale(self.rng.uniform(0.06, 0.1)) if rescales else None
        operands = [self.input(shape), self.g.ints(axes)]
        return self.g.op(
            "MEAN", operands, self.tensor(sizes, scale), table("ReducerOptions", keepDims=keeps)
        )


def replaced(shape, axis, size):
    changed = list(shape)
    changed[axis] = size
    return changed
