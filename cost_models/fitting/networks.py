"""Networks as lists of layers, and such a list as an MLIR module whose costs can be predicted.

A cost depends on shapes, not on what feeds what. So every layer but the first reads a variable
tensor of its own: that is no constant, and it crosses to no device.
"""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field


@dataclass
class Layer:
    """Images are square. `side` and `channels` are of the input, before any padding."""

    op: str
    side: int
    channels: int
    out_side: int
    out_channels: int
    kernel: int = 1
    stride: int = 1
    groups: int = 1
    # Element-wise ops on the layer's result.
    followers: list[str] = field(default_factory=list)
    # The row of a per-kernel table that the layer came from.
    row: Mapping[str, str] | None = None


def layers_from_kernels(rows: Iterable[Mapping[str, str]]) -> list[Layer]:
    """A GPU kernel's name numbers the ops that it runs. The numbers that no kernel has are pads
    and element-wise ops that ran by themselves, which the table leaves out."""
    layers: list[Layer] = []
    next_number = 0
    for row in rows:

        def size(column: str, row: Mapping[str, str] = row) -> int:
            return int(row[column]) if row[column].isdigit() else 1

        op, side, channels = row["op"], size("input_shape"), size("input_channel")
        out_side = 1 if op == "MEAN" else size("output_shape")
        has_filters = op in ("CONV_2D", "CONV_2D_GROUP", "FULLY_CONNECTED", "CONCATENATION")
        layer = Layer(
            op, side, channels, out_side, size("filter") if has_filters else channels, row=row
        )
        layer.kernel, layer.stride, layer.groups = size("kernel"), size("stride"), size("group")
        parts = re.findall(r"([a-z]+)_(\d+)(?:_linked|$)", row["pixel4_kernel"])
        # A ReLU is an attribute of the op before it.
        layer.followers = [name for name, _ in parts[1:] if name != "relu"]

        unlisted = int(parts[0][1]) - next_number
        next_number = max(next_number, int(parts[-1][1]) + 1)
        if (
            unlisted > 0
            and row["stride"] != "-"
            and layer.kernel > 1
            and side > out_side * layer.stride
        ):
            layers.append(Layer("PAD", out_side * layer.stride, channels, side, channels))
            unlisted -= 1
        if unlisted > 0:
            # A scale, a shift and a ReLU come together, and make two ops of one kernel.
            followers = ["add"] if unlisted > 1 else []
            layers.append(Layer("MUL", side, channels, side, channels, followers=followers))
        layers.append(layer)
    return layers


class Stack:
    """Builds a network layer by layer, with SAME padding."""

    def __init__(self, side: int) -> None:
        self.side, self.channels = side, 3
        self.layers: list[Layer] = []

    def add(self, op: str, channels: int, kernel: int = 1, stride: int = 1) -> Layer:
        out_side = 1 if op == "MEAN" else math.ceil(self.side / stride)
        self.layers.append(Layer(op, self.side, self.channels, out_side, channels, kernel, stride))
        self.side, self.channels = out_side, channels
        return self.layers[-1]

    def classify(self) -> list[Layer]:
        self.add("MEAN", self.channels)
        self.add("FULLY_CONNECTED", 1000)
        return self.layers


def mobilenet_v1(width: float, side: int = 224) -> list[Layer]:
    net = Stack(side)
    net.add("CONV_2D", int(32 * width), 3, 2)
    for channels, blocks in [(64, 1), (128, 2), (256, 2), (512, 6), (1024, 2)]:
        for block in range(blocks):
            net.add("DEPTHWISE_CONV_2D", net.channels, 3, 2 if block == 0 and channels > 64 else 1)
            net.add("CONV_2D", int(channels * width))
    return net.classify()


def mobilenet_v2(width: float) -> list[Layer]:
    def scaled(channels: int) -> int:
        return max(8, int(channels * width + 4) // 8 * 8)

    net = Stack(224)
    net.add("CONV_2D", scaled(32), 3, 2)
    stages = [(16, 1, 1), (24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for channels, blocks, stride in stages:
        for block in range(blocks):
            if channels > 16:
                net.add("CONV_2D", 6 * net.channels)
            net.add("DEPTHWISE_CONV_2D", net.channels, 3, stride if block == 0 else 1)
            net.add("CONV_2D", scaled(channels)).followers = ["add"] if block > 0 else []
    net.add("CONV_2D", max(1280, scaled(1280)))
    return net.classify()


class Module:
    """`text` is the MLIR, and `op_ranges` gives each layer's first and last op."""

    def __init__(self, layers: list[Layer], quantized: bool) -> None:
        self.element = "i8" if quantized else "f32"
        self.lines: list[str] = []
        self.op_count = 0
        self.op_ranges: list[tuple[int, int]] = []
        image = self.type(1, layers[0].side, layers[0].side, layers[0].channels)
        result = ("%image", image)
        for index, layer in enumerate(layers):
            first = self.op_count
            result = self.add_layer(layer, result if index == 0 else None)
            self.op_ranges.append((first, self.op_count - 1))
        body = "\n".join(self.lines)
        self.text = (
            f"func.func @main(%image: {image}) -> {result[1]} {{\n"
            f"{body}\nreturn {result[0]} : {result[1]}\n}}\n"
        )

    def type(self, *shape: int, element: str | None = None) -> str:
        return f"tensor<{'x'.join(map(str, shape))}x{element or self.element}>"

    def emit(
        self, op: str, operands: list[tuple[str, str]], result: str, attributes: str
    ) -> tuple[str, str]:
        names, types = (", ".join(operand[part] for operand in operands) for part in (0, 1))
        name = f"%{len(self.lines)}"
        self.lines.append(f'{name} = "tfl.{op}"({names}) {{{attributes}}} : ({types}) -> {result}')
        self.op_count += 1 if operands else 0
        return name, result

    def literal(self, kind: str, variable: bool = False) -> tuple[str, str]:
        value = f"value = dense<{'0.0' if kind.endswith('f32>') else '0'}> : {kind}"
        return self.emit(
            "pseudo_const", [], kind, value + (", tfl.is_variable" if variable else "")
        )

    def add_layer(self, layer: Layer, source: tuple[str, str] | None) -> tuple[str, str]:
        k, channels, filters = layer.kernel, layer.channels, layer.out_channels
        if layer.op == "CONCATENATION":
            channels = filters // k
        x = source or self.literal(self.type(1, layer.side, layer.side, channels), variable=True)
        result = self.type(1, layer.out_side, layer.out_side, filters)
        plain = 'fused_activation_function = "NONE"'
        window = f'{plain}, padding = "VALID", stride_h = {layer.stride} : i32, '
        window += f"stride_w = {layer.stride} : i32"

        def weighted(*shape: int) -> list[tuple[str, str]]:
            bias = self.type(filters, element="f32" if self.element == "f32" else "i32")
            return [x, self.literal(self.type(*shape)), self.literal(bias)]

        match layer.op:
            case "CONV_2D" | "CONV_2D_GROUP":
                y = self.emit(
                    "conv_2d", weighted(filters, k, k, channels // layer.groups), result, window
                )
            case "DEPTHWISE_CONV_2D":
                options = f"{window}, depth_multiplier = 1 : i32"
                y = self.emit("depthwise_conv_2d", weighted(1, k, k, filters), result, options)
            case "FULLY_CONNECTED":
                y = self.emit("fully_connected", weighted(filters, channels), result, plain)
            case "MAX_POOL_2D" | "AVERAGE_POOL_2D":
                options = f"{window}, filter_height = {k} : i32, filter_width = {k} : i32"
                y = self.emit(layer.op.lower(), [x], result, options)
            case "MEAN":
                y = self.emit(
                    "mean", [x, self.literal("tensor<2xi32>")], result, "keep_dims = true"
                )
            case "PAD":
                y = self.emit("pad", [x, self.literal("tensor<4x2xi32>")], result, "")
            case "CONCATENATION":
                y = self.emit("concatenation", [x] * k, result, f"{plain}, axis = 3 : i32")
            case "MUL":
                y = self.emit("mul", [x, self.literal(self.type(channels))], result, plain)
            case other:
                raise ValueError(f"no op for {other}")

        scaled = layer.op == "MUL"
        for follower in layer.followers:
            # An add after a multiplication is a shift by a constant; any other is a residual.
            residual = follower == "add" and not scaled
            scaled = follower == "mul"
            if follower == "sigmoid":
                y = self.emit("logistic", [y], result, "")
            else:
                other_operand = self.literal(result if residual else self.type(filters), residual)
                y = self.emit(follower, [y, other_operand], result, plain)
        return y
