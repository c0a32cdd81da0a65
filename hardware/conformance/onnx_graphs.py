"""Small ONNX graphs for checking the providers' rules, made from the standard's own test cases."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper, version_converter
from onnx.backend.test.case import node as standard

import onnx_runner

OPSETS = (9, 11, 13, 18, 21, 22, 23, 24, 25, 26)
USUAL_OPSET = 21
TYPES = {"f16": np.float16, "i32": np.int32, "i64": np.int64, "u8": np.uint8, "bool": np.bool_}
# Their other operands are weights or settings, which a real model holds as constants.
ONE_RUN_TIME_INPUT = {
    *("BatchNormalization", "Clip", "Conv", "ConvTranspose", "DequantizeLinear", "GRU"),
    *("GroupNormalization", "InstanceNormalization", "LSTM", "LayerNormalization", "PRelu", "Pad"),
    *("QuantizeLinear", "RMSNormalization", "Resize", "Upsample", "CumSum"),
}
# No plan places them on an accelerator, or they are only for training.
NEVER_OFFLOADED = {"If", "NegativeLogLikelihoodLoss", "Shape", "Size", "SoftmaxCrossEntropyLoss"}
# Their float constants are not quantized.
SETTINGS = {"Clip", "Pad", "Resize", "Upsample"}

# A name, a node, its operands and its opset.
Case = tuple[str, onnx.NodeProto, dict[str, np.ndarray], int]


@dataclass(frozen=True)
class Graph:
    name: str
    model: onnx.ModelProto
    inputs: dict[str, np.ndarray]

    def runs_on_cpu(self) -> bool:
        options = onnx_runner.session_options(threads=1, optimizes=False)
        options.log_severity_level = 4
        try:
            session = onnx_runner.open_session(self.model.SerializeToString(), {}, options)
            session.run(None, self.inputs)
        except Exception:
            return False
        return True

    def save(self, folder: Path) -> Path:
        np.savez(folder / f"{self.name}.npz", allow_pickle=False, **self.inputs)
        onnx.save(self.model, folder / f"{self.name}.onnx")
        return folder / f"{self.name}.onnx"


def graph_of(name: str, node: onnx.NodeProto, values: dict[str, np.ndarray], opset: int) -> Graph:
    """Operands after the first are constants if they are shapes, axes or weights."""
    inputs = {
        key: value
        for index, (key, value) in enumerate(values.items())
        if index == 0
        or (node.op_type not in ONE_RUN_TIME_INPUT and (value.dtype != np.int64 or value.ndim > 1))
    }
    graph = helper.make_graph(
        [node],
        name,
        [
            helper.make_tensor_value_info(key, helper.np_dtype_to_tensor_dtype(v.dtype), v.shape)
            for key, v in inputs.items()
        ],
        [helper.make_empty_tensor_value_info(output) for output in node.output if output],
        [numpy_helper.from_array(v, key) for key, v in values.items() if key not in inputs],
    )
    model = helper.make_model(graph, ir_version=10, opset_imports=[helper.make_opsetid("", opset)])
    return Graph(name, model, inputs)


def checked(graph: Graph, opset: int | None = None) -> Iterator[Graph]:
    """With the types of its outputs, and at another opset if one is given. Nothing if invalid."""

    def typed(model: onnx.ModelProto) -> onnx.ModelProto:
        model = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True)
        onnx.checker.check_model(model)
        return model

    relabelled = onnx.ModelProto.FromString(graph.model.SerializeToString())
    version = relabelled.opset_import[0].version = opset or relabelled.opset_import[0].version
    for make in (
        lambda: relabelled,
        lambda: version_converter.convert_version(graph.model, version),
    ):
        try:
            yield Graph(
                graph.name + (f"_opset{opset}" if opset else ""), typed(make()), graph.inputs
            )
            return
        except Exception:
            continue


def quantized(graph: Graph, dtype: type) -> Graph:
    """With its float tensors behind DequantizeLinear and QuantizeLinear."""
    model = onnx.ModelProto.FromString(graph.model.SerializeToString())
    body, node = model.graph, onnx.NodeProto.FromString(model.graph.node[0].SerializeToString())
    element, inputs = helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), dict(graph.inputs)
    del body.node[:]

    def middle(own: type) -> int:
        return 128 if np.dtype(own).kind == "u" else 0

    steps = 256 if dtype is np.uint16 else 1

    def convert(op: str, source: str, result: str, own: type = dtype) -> None:
        scale = np.float32((1 / 16 / steps) ** (2 if own is np.int32 else 1))
        for suffix, value in ("scale", scale), ("zero", own(middle(own) * steps)):
            body.initializer.append(numpy_helper.from_array(np.array(value), f"{result}_{suffix}"))
        body.node.append(
            helper.make_node(op, [source, f"{result}_scale", f"{result}_zero"], [result])
        )

    def levels(value: np.ndarray, own: type) -> np.ndarray:
        return np.asarray(
            (np.clip(np.nan_to_num(value) * 16, -128, 127) + middle(own)) * steps, own
        )

    for index, name in enumerate(node.input):
        own = np.int32 if index == 2 and node.op_type != "Where" else dtype
        given = next((given for given in body.input if given.name == name), None)
        stored = next((stored for stored in body.initializer if stored.name == name), None)
        if given and inputs[name].dtype == np.float32:
            given.type.tensor_type.elem_type, own = element, dtype
            inputs[name] = levels(inputs[name], dtype)
        elif stored and stored.data_type == TensorProto.FLOAT and node.op_type not in SETTINGS:
            stored.CopyFrom(
                numpy_helper.from_array(levels(numpy_helper.to_array(stored), own), name)
            )
        else:
            continue
        node.input[index] = f"{name}_real"
        convert("DequantizeLinear", name, node.input[index], own)
    floats = [out for out in body.output if out.type.tensor_type.elem_type == TensorProto.FLOAT]
    body.node.append(node)
    for output in floats:
        convert("QuantizeLinear", output.name, f"{output.name}_levels")
        output.name, output.type.tensor_type.elem_type = f"{output.name}_levels", element
    return Graph(f"{graph.name}_qdq_{np.dtype(dtype).name}", model, inputs)


def standard_cases() -> Iterator[Case]:
    """Those of one node on plain tensors, with doubles as floats."""
    np.random.seed(0)
    for case in standard.collect_testcases():
        if not case.model or not case.data_sets:
            continue
        body, given = case.model.graph, case.data_sets[0][0]
        if len(body.node) != 1 or body.node[0].domain or not given or "expanded" in case.name:
            continue
        if body.node[0].op_type in NEVER_OFFLOADED:
            continue
        if all(
            isinstance(v, np.ndarray | np.generic) and v.dtype.kind in "biuf" and v.size
            for v in given
        ):
            values = {
                own.name: np.asarray(value, np.float32 if value.dtype == np.float64 else None)
                for own, value in zip(body.input, given, strict=True)
            }
            yield (
                case.name[len("test_") :],
                body.node[0],
                values,
                case.model.opset_import[0].version,
            )


def variants(
    name: str, node: onnx.NodeProto, values: dict[str, np.ndarray], opset: int
) -> Iterator[Graph]:
    """At the other opsets, with other types, and quantized."""
    graph, first = graph_of(name, node, values, opset), next(iter(values.values())).dtype
    for other in sorted(set(OPSETS) - {opset}):
        yield from checked(graph, other)
    weights = {} if node.op_type in ("Resize", "Upsample") else values
    for label, dtype in TYPES.items():
        cast = {
            k: (np.abs(v) + 1).astype(dtype)
            if v.dtype == first and k in graph.inputs | weights
            else v
            for k, v in values.items()
        }
        if dtype != first:
            yield from checked(graph_of(f"{name}_as_{label}", node, cast, opset))
    if first == np.float32:
        for typed in checked(graph):
            for levels in (np.uint8, np.int8, np.uint16):
                yield from checked(quantized(typed, levels))


def standard_graphs() -> list[Graph]:
    """Each case, and the variants of the plainest case of each op."""

    def plainest_first(case: Case) -> tuple[bool, int, int, str]:
        name, node, values, _ = case
        is_float = next(iter(values.values())).dtype == np.float32
        return not is_float, len(node.attribute) + len(node.output), len(name), name

    graphs: list[Graph] = []
    varied = set()
    with warnings.catch_warnings(action="ignore"):
        for name, node, values, own_opset in sorted(standard_cases(), key=plainest_first):
            for opset in (USUAL_OPSET, own_opset):
                if valid := list(checked(graph_of(name, node, values, opset))):
                    graphs += valid
                    if node.op_type not in varied and opset <= max(OPSETS):
                        varied.add(node.op_type)
                        graphs += variants(name, node, values, opset)
                    break
    return graphs


def written_graph(line: str) -> Graph:
    """A line of onnx_cases.txt."""
    name, operands, node, results = (part.strip() for part in line.split("|"))
    words = dict(zip("abcdefg", operands.split(), strict=False))
    inputs = ", ".join(f"{word.partition('=')[0]} {key}" for key, word in words.items())
    outputs = ", ".join(f"{t} {key}" for t, key in zip(results.split(), "yzu", strict=False))
    header = '<ir_version: 10, opset_import: ["": 17, "com.microsoft": 1]>'
    text = f"{header} {name} ({inputs}) => ({outputs}) {{ {node} }}".replace("[] ", " ")
    model, random, values = onnx.parser.parse_model(text), np.random.default_rng(1), {}
    for given in list(model.graph.input):
        tensor = given.type.tensor_type
        shape = [dimension.dim_value for dimension in tensor.shape.dim]
        dtype = helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        _, is_constant, listed = words[given.name].partition("=")
        numbers = np.array(listed.split(","), float) if listed else random.uniform(1, 2, shape)
        values[given.name] = np.asarray(numbers, dtype).reshape(shape)
        if is_constant:
            model.graph.initializer.append(
                numpy_helper.from_array(values.pop(given.name), given.name)
            )
            model.graph.input.remove(given)
    return Graph(name, model, values)


def written_graphs() -> list[Graph]:
    lines = Path(__file__).with_name("onnx_cases.txt").read_text().splitlines()
    graphs = []
    varied = set()
    for graph in (written_graph(line) for line in lines if not line.startswith("#")):
        graphs.append(graph)
        node, *others = graph.model.graph.node
        if not others and all(value.dtype == np.float32 for value in graph.inputs.values()):
            graphs += checked(quantized(graph, np.uint8))
        if not others and not node.domain and node.op_type not in varied:
            varied.add(node.op_type)
            graphs += [variant for opset in OPSETS for variant in checked(graph, opset)]
    return graphs
