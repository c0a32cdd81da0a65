"""onnx_runner.py FOLDER: does for ONNX Runtime what tac-runner does for LiteRT.

It carries out FOLDER/request.json, and writes result.json and outputs.bin there. tacctl holds this
file, and starts it once for each trial; device/lab.cc writes the request and reads the result.
"""

import importlib
import json
import os
import platform
import re
import signal
import statistics
import sys
import time
import zlib
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("ORT_WEBGPU_EP_ALLOW_SOFTWARE_ADAPTER", "1")

import numpy as np
import onnx
import onnxruntime as ort

CPU = "CPUExecutionProvider"
QNN = "QNNExecutionProvider"
# The providers that come as packages of their own.
PLUGINS = {
    "WebGpuExecutionProvider": "onnxruntime_ep_webgpu",
    QNN: "onnxruntime_qnn",
}
EXTERNAL_FOLDER = "session.model_external_initializers_file_folder_path"
SM8650 = "57"
# The runtime adds to a node's name when it changes the node.
NODE_NAME = re.compile(r"tac(\d+)\.(\d+)\.")

Json = dict[str, Any]
Tensors = dict[str, np.ndarray]
# A subgraph, and a node's index in it.
Operator = tuple[int, int]


class Unusable(Exception):
    """The fault is this machine's, and not the model's."""


def add_provider(options: Any, name: str) -> None:
    def devices() -> list[Any]:
        return [device for device in ort.get_ep_devices() if device.ep_name == name]

    settings = {}
    if name in PLUGINS and not devices():
        try:
            plugin = importlib.import_module(PLUGINS[name])
        except ImportError:
            package = PLUGINS[name].replace("_", "-")
            raise Unusable(f"{name} is not installed. Run 'pip install {package}'") from None
        ort.register_execution_provider_library(name, plugin.get_library_path())
    if name == QNN:
        settings = {"backend_type": "htp", "offload_graph_io_quantization": "0"}
        if platform.machine() in ("x86_64", "AMD64"):
            # There the NPU is emulated, and the default chip fails on many float ops.
            settings["soc_model"] = SM8650
    if not devices():
        raise Unusable(f"ONNX Runtime has no device for {name}")
    real_first = sorted(devices(), key=lambda d: d.device.type == ort.OrtHardwareDeviceType.CPU)
    options.add_provider_for_devices(real_first[:1], settings)


def session_options(threads: int, optimizes: bool) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = threads, 3
    if not optimizes:
        options.graph_optimization_level = ort.GraphOptimizationLevel.ORT_DISABLE_ALL
    return options


def open_session(model: bytes | Path, settings: Json, options: Any) -> Any:
    """`settings` is a tac.v1.SessionOptions message as JSON."""
    options.add_session_config_entry("session.record_ep_graph_assignment_info", "1")
    for entry in settings.get("config_entries", []):
        options.add_session_config_entry(entry["key"], entry["value"])
    for name in settings.get("providers", []):
        if name != CPU:
            add_provider(options, name)
    return ort.InferenceSession(model, options, enable_fallback=False)


def assignments(session: Any) -> Iterator[tuple[Any, str]]:
    """Each node that the runtime kept or made, with its provider."""
    for part in session.get_provider_graph_assignment_info():
        for node in part.get_nodes():
            yield node, part.ep_name


def graphs_of(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    """In the order in which plans number them."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            for body in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from graphs_of(body)


def prepare(model: onnx.ModelProto) -> dict[Operator, onnx.NodeProto]:
    """Names each node by its place, and seeds random ones alike in a model and in its pieces."""
    nodes = {}
    for subgraph, graph in enumerate(graphs_of(model.graph)):
        for index, node in enumerate(graph.node):
            nodes[subgraph, index] = node
            node.name = f"tac{subgraph}.{index}."
            is_random = node.op_type.startswith(("Random", "Bernoulli", "Multinomial"))
            if is_random and not node.domain and all(a.name != "seed" for a in node.attribute):
                seed = float(zlib.crc32(node.output[0].encode()) % 2**20)
                node.attribute.append(onnx.helper.make_attribute("seed", seed))
    return nodes


def operator_named(name: str) -> Operator | None:
    found = NODE_NAME.search(name)
    return (int(found[1]), int(found[2])) if found else None


def sample_input(given: onnx.ValueInfoProto, shape: list[int] | None) -> np.ndarray:
    """As tac-runner's. But a few floats may be scales or speeds, so those are positive."""
    tensor = given.type.tensor_type
    if not tensor.elem_type or tensor.elem_type == onnx.TensorProto.STRING:
        raise ValueError(f"the runner makes no values for the input {given.name!r}")
    if shape is None:
        shape = [d.dim_value if d.HasField("dim_value") else 1 for d in tensor.shape.dim]
    dtype = np.dtype(onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))
    random = np.random.default_rng(zlib.crc32(given.name.encode()))
    if dtype.kind not in "biu":
        return np.asarray(random.uniform(0.5 if np.prod(shape) <= 4 else -1, 1, shape), dtype)
    if dtype.kind != "b" and dtype.itemsize <= 2:
        return np.asarray(random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape), dtype)
    flags = np.asarray(random.integers(0, 2, shape), dtype)
    flags.flat[:1] = 1
    return flags


def load(file: str | Path) -> onnx.ModelProto:
    return onnx.load_model_from_string(Path(file).read_bytes())


def inputs_of(model: onnx.ModelProto) -> list[onnx.ValueInfoProto]:
    """Those that have no default."""
    constants = {tensor.name for tensor in model.graph.initializer}
    return [own for own in model.graph.input if own.name not in constants]


def fix_dimensions(model: onnx.ModelProto, tensors: Tensors) -> None:
    """QNN takes no op whose shape is symbolic."""
    for own in inputs_of(model):
        for dimension, size in zip(
            own.type.tensor_type.shape.dim, tensors[own.name].shape, strict=False
        ):
            dimension.dim_value = size


def stored(model: onnx.ModelProto, key: str) -> Json:
    return next((dict(json.loads(p.value)) for p in model.metadata_props if p.key == key), {})


def shapes_in(file: str) -> dict[str, list[int]]:
    """The sizes of the inputs that the plan in a model or in a split was made for."""
    if not file.endswith(".json"):
        return stored(load(file), "tac_input_shapes")
    steps = json.loads(Path(file).read_text())["graphs"][0].get("steps", [])
    return shapes_in(steps[0]["file"]) if steps else {}


def planned_providers(model: onnx.ModelProto) -> dict[Operator, str]:
    """For each node. Those that the plan leaves out go where their annotation says."""
    providers = stored(model, "tac_providers")
    return {
        (subgraph, index): providers.get(entry.value, CPU)
        for subgraph, graph in enumerate(graphs_of(model.graph))
        for index, node in enumerate(graph.node)
        for entry in node.metadata_props
        if entry.key == "layer_ann"
    } | {
        (own.get("subgraph", 0), own.get("index", 0)): providers.get(partition["device"], CPU)
        for graph in stored(model, "tac_plan").get("graphs", [])
        for partition in graph.get("partitions", [])
        for own in partition.get("operators", [])
    }


def nodes_on_data(model: onnx.ModelProto, fixed: set[str]) -> set[Operator]:
    """The main graph's nodes but for shape arithmetic, which a provider may leave to the CPU.

    `fixed` names the tensors that follow from shapes and constants alone, and gains this model's.
    """
    fixed |= {"", *(tensor.name for tensor in model.graph.initializer)}
    found = set()
    for index, node in enumerate(model.graph.node):
        if node.op_type in ("Shape", "Size") or fixed.issuperset(node.input):
            fixed.update(node.output)
        else:
            found.add((0, index))
    return found


class Session:
    """One file in the runtime."""

    def __init__(
        self, model: onnx.ModelProto, file: str, settings: Json, given: Json, request: Json
    ):
        self.nodes = prepare(model)
        self.inputs = inputs_of(model)
        self.outputs = [own.name for own in model.graph.output]
        options = session_options(request["threads"], optimizes=given["xnnpack"])
        options.enable_profiling = given["profile"]
        # Subjects take turns, and a thread that spins would slow the next one.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.add_session_config_entry(EXTERNAL_FOLDER, request["folders"][file])
        self.runtime = open_session(model.SerializeToString(), settings, options)

    def run(self, tensors: Tensors) -> Tensors:
        results = self.runtime.run(None, {own.name: tensors[own.name] for own in self.inputs})
        return dict(zip(self.outputs, results, strict=True))

    def strays(self, planned: dict[Operator, str]) -> dict[tuple[str, str], set[Operator]]:
        """By their planned and their real provider. A node that the runtime removed is none."""
        found = defaultdict(set)
        for node, provider in assignments(self.runtime):
            own = operator_named(node.name)
            # A Shape reads no data, and gives its result to the host from any provider.
            if own in planned and self.nodes[own].op_type != "Shape" and planned[own] != provider:
                found[planned[own], provider].add(own)
        return found

    def node_times(self, runs: int) -> list[Json]:
        times = defaultdict(list)
        for event in json.loads(Path(self.runtime.end_profiling()).read_text()):
            if event["name"].endswith("_kernel_time"):
                times[event["name"]].append(event["dur"])
        # A node in the CPU's own layout is named after its result.
        producers = {name: own for own, node in self.nodes.items() for name in node.output}
        return [
            {"subgraph": own[0], "operators": [own[1]], "us": statistics.median(us)}
            | {"calls": len(us) / runs}
            for name, us in times.items()
            if (own := operator_named(name) or producers.get(name.rpartition("_nchwc")[0]))
        ]


class Subject:
    """A model or a split under one setting."""

    def __init__(self, given: Json, request: Json):
        self.given, self.request = given, request
        self.result: Json = {"problems": [], "refused": [], "times_us": [], "providers": []}
        self.sessions: list[Session] = []
        self.samples: Tensors = {}
        self.runs = 0
        file = given["file"]
        self.outputs = self.load_split(file) if file.endswith(".json") else self.load_whole(file)

    def add(self, model: onnx.ModelProto, file: str, settings: Json) -> Session:
        made = {name for session in self.sessions for name in session.outputs}
        for own in inputs_of(model):
            if own.name not in made:
                self.samples[own.name] = sample_input(own, self.request["shapes"].get(own.name))
        if QNN in settings.get("providers", []):
            fix_dimensions(model, self.run() if self.sessions else self.samples)
        self.sessions.append(Session(model, file, settings, self.given, self.request))
        known = [CPU, *self.result["providers"]]
        self.result["providers"] += [p for p in settings.get("providers", []) if p not in known]
        return self.sessions[-1]

    def load_whole(self, file: str) -> list[str]:
        model = load(file)
        if not self.given["follow"]:
            return self.add(model, file, {"providers": self.given["providers"]}).outputs
        session = self.add(model, file, stored(model, "tac_session_options"))
        for (wanted, actual), nodes in session.strays(planned_providers(model)).items():
            self.report("", session, nodes, wanted, actual)
            self.result["refused"] += [{"subgraph": s, "operators": [i]} for s, i in nodes]
        return session.outputs

    def load_split(self, file: str) -> list[str]:
        graph = json.loads(Path(file).read_text())["graphs"][0]
        fixed: set[str] = set()
        for index, step in enumerate(graph.get("steps", [])):
            provider = step.get("provider", CPU) if self.given["follow"] else CPU
            model = load(step["file"])
            session = self.add(model, step["file"], {"providers": [provider]})
            planned = dict.fromkeys(nodes_on_data(model, fixed), provider)
            for (wanted, actual), nodes in session.strays(planned).items():
                self.report(f" of step {index}", session, nodes, wanted, actual)
        return list(graph["outputs"])

    def report(
        self, place: str, session: Session, nodes: set[Operator], wanted: str, actual: str
    ) -> None:
        first = session.nodes[min(nodes)]
        self.result["problems"].append(
            f"{len(nodes)} node{'s' * (len(nodes) > 1)}{place} ran on {actual}, not on {wanted};"
            f" the first is the {first.op_type} that writes {first.output[0]!r}"
        )

    def run(self) -> Tensors:
        self.runs += 1
        tensors = dict(self.samples)
        for session in self.sessions:
            tensors |= session.run(tensors)
        return tensors

    def write_outputs(self, tensors: Tensors) -> None:
        self.result["outputs"] = []
        with open("outputs.bin", "wb") as file:
            for position, name in enumerate(self.outputs):
                value = np.asarray(tensors[name])
                kind, bits = value.dtype.kind, value.dtype.itemsize * 8
                data = repr(value.tolist()).encode() if kind == "O" else value.tobytes()
                file.write(data)
                self.result["outputs"].append(
                    {"position": position, "type": f"{kind}{bits}", "bytes": len(data)}
                )


def time_in_turns(subjects: list[Subject], request: Json) -> None:
    least_runs = 5
    clock = time.process_time if request["cpu_time"] else time.perf_counter
    end = time.monotonic() + request["seconds"]
    for turn in range(request["runs"]):
        if turn >= least_runs and time.monotonic() > end:
            break
        for subject in subjects:
            start = clock()
            subject.run()
            subject.result["times_us"].append((clock() - start) * 1e6)


def serve(request: Json) -> Json:
    signal.alarm(request["timeout"])
    request["shapes"] = shapes_in(request["sized_by"])
    subjects = [Subject(given, request) for given in request["subjects"]]
    if request["runs"] == 0:
        subjects[0].write_outputs(subjects[0].run())
    else:
        for subject in subjects * 2:
            subject.run()
        time_in_turns(subjects, request)
    for subject in subjects:
        if subject.given["profile"]:
            subject.result["nodes"] = subject.sessions[0].node_times(subject.runs)
    return {"subjects": [subject.result for subject in subjects]}


def main() -> None:
    os.chdir(sys.argv[1])
    try:
        result = serve(json.loads(Path("request.json").read_text()))
    except Unusable as error:
        result = {"unusable": str(error)}
    except Exception as error:
        result = {"failure": str(error).strip()[:600] or type(error).__name__}
    Path("result.json").write_text(json.dumps(result))
    # Without destructors: a driver that crashes while it shuts down has not failed the trial.
    os._exit(0)


if __name__ == "__main__":
    main()
