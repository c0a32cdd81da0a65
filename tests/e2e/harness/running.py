"""Runs the written forms of a model in the LiteRT interpreter, and compares them with the original.

Both sides run the same kernels, so every value must be equal. Each entry graph runs several times
to carry state, and the tensors inside it are compared too, because outputs often saturate.
"""

import copy
import json
from collections import Counter

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from harness.builder import TYPES, load, save
from harness.programs import tacctl

RUNS = 3
HANDLES = (TYPES["RESOURCE"], TYPES["VARIANT"])


def interpreter_for(path):
    return Interpreter(
        str(path),
        num_threads=1,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
        experimental_preserve_all_tensors=True,
    )


def listed(values):
    return [] if values is None else list(values)


def run_primary(interpreter, values):
    pairs = list(zip(interpreter.get_input_details(), values, strict=True))
    for detail, value in pairs:
        if tuple(detail["shape"]) != value.shape:
            interpreter.resize_tensor_input(detail["index"], value.shape)
    interpreter.allocate_tensors()
    for detail, value in pairs:
        interpreter.set_tensor(detail["index"], value)
    interpreter.invoke()
    return [interpreter.get_tensor(detail["index"]) for detail in interpreter.get_output_details()]


class WholeModel:
    """`run` takes a signature's key and its inputs by name; or None, and inputs by position."""

    def __init__(self, path):
        self.table = load(path)
        self.interpreter = interpreter_for(path)
        self.graphs = {
            s.signatureKey.decode(): s.subgraphIndex for s in self.table.signatureDefs or []
        }
        self.runners = {key: self.interpreter.get_signature_runner(key) for key in self.graphs}

    def entries(self):
        return ([] if 0 in self.graphs.values() else [None]) + list(self.graphs)

    def input_details(self, key):
        if key is None:
            return dict(enumerate(self.interpreter.get_input_details()))
        return self.runners[key].get_input_details()

    def run(self, key, inputs):
        """Returns the outputs, and by name the tensors that the graph read or wrote."""
        if key is None:
            outputs = dict(enumerate(run_primary(self.interpreter, inputs.values())))
        else:
            outputs = self.runners[key](**inputs)
        index = self.graphs.get(key, 0)
        graph = self.table.subgraphs[index]
        names = Counter(tensor.name for tensor in graph.tensors)
        inner = {}
        results = [t for op in graph.operators or [] for t in listed(op.outputs)]
        for written in listed(graph.inputs) + results:
            tensor = graph.tensors[written]
            if tensor.name and names[tensor.name] == 1 and tensor.type not in HANDLES:
                try:
                    value = self.interpreter.get_tensor(int(written), index)
                except ValueError:
                    # A tensor with no elements has no memory to read.
                    continue
                inner[tensor.name.decode(errors="replace")] = value
        return outputs, inner


class SteppedModel:
    """A folder from --split, or a file from --signatures."""

    def __init__(self, path):
        if path.is_dir():
            self.manifest = json.loads((path / "manifest.json").read_bytes())
        else:
            table = load(path)
            (entry,) = [entry for entry in table.metadata if entry.name == b"tac_manifest"]
            self.manifest = json.loads(bytes(table.buffers[entry.buffer].data))
        whole = None if path.is_dir() else interpreter_for(path)
        steps = [step for graph in self.manifest["graphs"] for step in graph["steps"]]
        self.steps = {
            step["signature"]: whole.get_signature_runner(step["signature"])
            if whole
            else interpreter_for(path / step["file"])
            for step in steps
        }

    def run_step(self, step, values):
        runner = self.steps[step["signature"]]
        if isinstance(runner, Interpreter):
            return dict(zip(step["outputs"], run_primary(runner, values), strict=True))
        return runner(**dict(zip(step["inputs"], values, strict=True)))

    def run(self, key, inputs):
        graph = self.manifest["graphs"][0]
        ports = {side: dict(enumerate(graph[side])) for side in ("inputs", "outputs")}
        if key is not None:
            graphs = self.manifest["graphs"]
            ((graph, ports),) = [(g, s) for g in graphs for s in g["signatures"] if s["key"] == key]
        tensors = {ports["inputs"][name]: value for name, value in inputs.items()}
        for step in graph["steps"]:
            tensors |= self.run_step(step, [tensors[name] for name in step["inputs"]])
        return {name: tensors[tensor] for name, tensor in ports["outputs"].items()}, tensors


def sample(detail, rng, largest_index):
    dtype, shape = np.dtype(detail["dtype"]), detail["shape"]
    if dtype.kind in "fc":
        return np.asarray(rng.uniform(-1, 1.5, shape), dtype)
    if dtype.kind == "S":
        return np.full(shape, b"two words")
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    limits = np.iinfo(dtype)
    low, high = (limits.min, limits.max) if dtype.itemsize <= 2 else (1, largest_index)
    return np.asarray(rng.integers(low, high, shape, endpoint=True), dtype)


class Reference:
    """What a model does on seeded inputs. `calls` is empty if the interpreter cannot run it."""

    def __init__(self, path):
        # Wide integers are often indices, so their range shrinks until the model accepts it.
        for largest_index in (50, 3, 1):
            try:
                self.calls = self.record(WholeModel(path), largest_index)
                return
            except (RuntimeError, ValueError):
                self.calls = []

    @staticmethod
    def record(model, largest_index):
        rng, calls = np.random.default_rng(7), []
        for key in model.entries() * RUNS:
            details = model.input_details(key)
            inputs = {name: sample(d, rng, largest_index) for name, d in details.items()}
            calls.append((key, inputs, *model.run(key, inputs)))
        return calls

    def check(self, candidate):
        assert self.calls, "the original does not run"
        for turn, (key, inputs, outputs, inner) in enumerate(self.calls):
            got_outputs, got_inner = candidate.run(key, inputs)
            assert got_outputs.keys() == outputs.keys()
            pairs = [(f"tensor {n}", inner[n], got_inner[n]) for n in inner if n in got_inner]
            pairs += [(f"output {n}", outputs[n], got_outputs[n]) for n in outputs]
            for name, want, got in pairs:
                place = f"call {turn}, {name}"
                np.testing.assert_array_equal(got, want, err_msg=place, strict=True)


def steps_by_op(original, tensors, names, folder):
    """The most that the ops which write `names` differ from the original's, given equal operands.

    `tensors` are by name those of a run of the rewritten model's primary graph.
    """
    model = load(original)
    graph, feeds = model.subgraphs[0], []
    named = [tensor.name.decode() for tensor in graph.tensors]
    graph.inputs, model.signatureDefs, model.metadata = [], None, None
    graph.operators = [
        op for op in graph.operators if len(op.outputs) and named[op.outputs[0]] in names
    ]
    graph.outputs = [op.outputs[0] for op in graph.operators]
    for op in graph.operators:
        op.inputs = list(op.inputs)
        for position, index in enumerate(op.inputs):
            if index >= 0 and named[index] in tensors:
                op.inputs[position] = len(graph.tensors)
                graph.inputs.append(len(graph.tensors))
                graph.tensors.append(copy.copy(graph.tensors[index]))
                feeds.append(tensors[named[index]])
    results = run_primary(interpreter_for(save(model, folder / "by_op.tflite")), feeds)
    pairs = zip(graph.outputs, results, strict=True)
    return max(np.abs(np.float64(want) - tensors[named[index]]).max() for index, want in pairs)


def write_forms(model, folder, *flags):
    """Writes each form under the plan made for it. Returns the paths by flag."""
    folder.mkdir(exist_ok=True)
    forms = {
        flag: folder / f"{flag.strip('-')}.tflite"
        for flag in ("-o", "--composites", "--signatures")
    }
    forms["--split"] = folder / "split"
    for flag, path in forms.items():
        tacctl("partition", model, flag, path, *flags)
    return forms


def check_forms(reference, forms):
    for flag, path in forms.items():
        print("checking", flag)
        reference.check(
            SteppedModel(path) if flag in ("--split", "--signatures") else WholeModel(path)
        )
