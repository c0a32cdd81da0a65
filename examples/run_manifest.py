#!/usr/bin/env python3
"""Runs a split model with LiteRT, giving each step the delegate of its device.

    tacctl partition model.tflite --split pieces
    python3 run_manifest.py pieces --gpu GPU

--gpu uses the GPU accelerator in LiteRT's wheel. --delegate loads a library that exports
tflite_plugin_create_delegate, which the deprecated Hexagon delegate does not.
A device with no delegate runs on the CPU. Inputs are zeros unless given as .npy files.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert.compiled_model import CompiledModel, HardwareAccelerator
from ai_edge_litert.interpreter import Interpreter, load_delegate

Tensors = dict[str, np.ndarray]


def run_compiled(
    model: CompiledModel, inputs: list[np.ndarray], outputs: list[dict[str, Any]]
) -> list[np.ndarray]:
    """Runs at the shapes in the file. `outputs` are an interpreter's details of the results."""
    sources, results = model.create_input_buffers(0), model.create_output_buffers(0)
    for buffer, value in zip(sources, inputs, strict=True):
        buffer.write(value.ravel())
    model.run_by_index(0, sources, results)
    return [
        buffer.read(int(np.prod(port["shape"])), port["dtype"]).reshape(port["shape"])
        for buffer, port in zip(results, outputs, strict=True)
    ]


class SplitModel:
    """One graph of a manifest. Its interpreters keep their state from one run to the next."""

    def __init__(
        self, folder: Path, delegates: dict[str, str], graph: int | str = 0, gpu: str | None = None
    ) -> None:
        """`graph` is a number, or the key of one of the original model's signatures."""
        graphs = json.loads((folder / "manifest.json").read_bytes())["graphs"]
        by_key = {own["key"]: g for g in graphs for own in g.get("signatures", [])}
        if isinstance(graph, str) and graph not in by_key:
            raise ValueError(f"there is no signature {graph!r}; the model has {list(by_key)}")
        self.graph = by_key[graph] if isinstance(graph, str) else graphs[graph]
        self.steps: list[tuple[dict[str, Any], Interpreter]] = []
        self.on_gpu: dict[str, CompiledModel] = {}
        for step in self.graph["steps"]:
            if step["device"] == gpu:
                self.on_gpu[step["file"]] = CompiledModel.from_file(
                    str(folder / step["file"]), HardwareAccelerator.GPU | HardwareAccelerator.CPU
                )
            library = delegates.get(step["device"])
            interpreter = Interpreter(
                model_path=str(folder / step["file"]),
                experimental_delegates=[load_delegate(library)] if library else None,
            )
            self.steps.append((step, interpreter))

    def run(self, inputs: Tensors) -> Tensors:
        tensors = dict(inputs)
        for step, interpreter in self.steps:
            ports = list(zip(step["inputs"], interpreter.get_input_details(), strict=True))
            for name, port in ports:
                tensors.setdefault(name, np.zeros(port["shape"], port["dtype"]))
                if tensors[name].shape != tuple(port["shape"]):
                    interpreter.resize_tensor_input(port["index"], tensors[name].shape)
            if compiled := self.on_gpu.get(step["file"]):
                values = [tensors[name] for name in step["inputs"]]
                results = run_compiled(compiled, values, interpreter.get_output_details())
                tensors.update(zip(step["outputs"], results, strict=True))
                continue
            interpreter.allocate_tensors()
            for name, port in ports:
                interpreter.set_tensor(port["index"], tensors[name])
            interpreter.invoke()
            for name, port in zip(step["outputs"], interpreter.get_output_details(), strict=True):
                tensors[name] = interpreter.get_tensor(port["index"])
        return {name: tensors[name] for name in self.graph["outputs"]}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="what tacctl's --split wrote")
    parser.add_argument("inputs", type=Path, nargs="*", help=".npy files, in the model's order")
    parser.add_argument("--delegate", action="append", default=[], metavar="DEVICE=LIBRARY")
    parser.add_argument("--gpu", metavar="DEVICE", help="run this device's steps on the GPU")
    parser.add_argument("--signature", metavar="KEY", help="run it, and not the first graph")
    arguments = parser.parse_args()

    delegates = dict(flag.split("=", 1) for flag in arguments.delegate)
    model = SplitModel(arguments.folder, delegates, arguments.signature or 0, arguments.gpu)
    inputs = dict(zip(model.graph["inputs"], map(np.load, arguments.inputs), strict=False))
    for name, value in model.run(inputs).items():
        print(name, value)


if __name__ == "__main__":
    main()
