"""A large ONNX model, for the benchmark of reading one."""

import sys
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Prints the seconds that `onnx.load` takes, without Python's start or the import.
TIMED_LOAD = """import sys, time, onnx
start = time.perf_counter()
onnx.load(sys.argv[1])
print(time.perf_counter() - start)"""


def load_command(path: Path) -> list[str]:
    return [sys.executable, "-c", TIMED_LOAD, str(path)]


def save_encoder(path: Path, blocks: int = 85, width: int = 384) -> Path:
    """Feed-forward blocks, as in a transformer. The defaults give 400 MB and 680 nodes."""
    rng = np.random.default_rng(1)
    graph = helper.make_graph([], "encoder", [], [])

    def weights(*shape: int) -> str:
        name = f"w{len(graph.initializer)}"
        graph.initializer.append(numpy_helper.from_array(rng.random(shape, np.float32), name))
        return name

    def node(kind: str, *inputs: str) -> str:
        name = f"t{len(graph.node)}"
        graph.node.append(helper.make_node(kind, inputs, [name], name))
        return name

    x = "x"
    for _ in range(blocks):
        y = node("LayerNormalization", x, weights(width), weights(width))
        y = node("Add", node("MatMul", y, weights(width, 4 * width)), weights(4 * width))
        y = node("MatMul", node("Mul", y, node("Sigmoid", y)), weights(4 * width, width))
        x = node("Add", x, node("Add", y, weights(width)))
    for values, name in ((graph.input, "x"), (graph.output, x)):
        values.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [1, 128, width]))
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)]), path)
    return path
