"""Makes ONNX models, and runs them in ONNX Runtime on the CPU."""

import json
import os
from pathlib import Path

import numpy as np
import onnx

os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime

SAMPLES = {
    path.stem: path for path in sorted(Path(__file__).parents[1].glob("data/onnx/*.onnxtxt"))
}
SIZES = {
    "batch": 2,
    "height": 6,
    "width": 8,
    "tokens": 3,
    "past": 4,
    "past + tokens": 7,
    "rows": 5,
}


def sample(name):
    return onnx.parser.parse_model(SAMPLES[name].read_text())


def model_of(graph, opset=20):
    """From the text of a graph."""
    imports = f'"" : {opset}, "com.microsoft" : 1'
    return onnx.parser.parse_model(f"<ir_version: 10, opset_import: [{imports}]>\n{graph}")


def saved(model, path, **options):
    path.parent.mkdir(exist_ok=True)
    onnx.save(model, path, **options)
    return path


def random_inputs(model, rng):
    defaults = {tensor.name for tensor in model.graph.initializer}
    return {
        value.name: rng.standard_normal(
            [d.dim_value or SIZES[d.dim_param] for d in value.type.tensor_type.shape.dim],
            np.float32,
        )
        for value in model.graph.input
        if value.name not in defaults
    }


def run(path, inputs):
    """The outputs by name. No ops are fused, so where a model is cut does not change a bit."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [output.name for output in session.get_outputs()]
    return dict(zip(names, session.run(names, inputs), strict=True))


def run_split(folder, inputs):
    graph = json.loads((folder / "manifest.json").read_text())["graphs"][0]
    tensors = dict(inputs)
    for step in graph["steps"]:
        onnx.checker.check_model(folder / step["file"])
        tensors |= run(folder / step["file"], {name: tensors[name] for name in step["inputs"]})
    return {name: tensors[name] for name in graph["outputs"]}


def all_nodes(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from all_nodes(attribute.g)


def annotation_of(node):
    (device,) = [entry.value for entry in node.metadata_props if entry.key == "layer_ann"]
    return device
