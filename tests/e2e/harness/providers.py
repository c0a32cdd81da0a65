"""Gives a partitioned ONNX model to the real execution providers, as an app would."""

import os
import sys
from collections import Counter
from dataclasses import dataclass, field

import onnx_runner
from harness.devices import DRIVER
from harness.programs import ENVIRONMENT, ROOT, plan_of

QUALCOMM = ROOT / "build" / "qualcomm"
VULKAN = {"VK_DRIVER_FILES": str(DRIVER), "LP_NUM_THREADS": "0"}
WITH_PROVIDERS = ENVIRONMENT | VULKAN | {"TAC_PYTHON": sys.executable, "PYTHONPATH": str(QUALCOMM)}
GPU = ["--profile", "galaxy_s24", "--devices", "GPU"]
NPU = ["--profile", "galaxy_s24", "--devices", "NPU"]


def session_for(path, settings=None, optimizes=True):
    """Opens a whole model, by default with its stored options. Nodes are named by their place."""
    os.environ |= VULKAN
    model = onnx_runner.load(path)
    onnx_runner.prepare(model)
    options = onnx_runner.session_options(threads=1, optimizes=optimizes)
    options.add_session_config_entry(onnx_runner.EXTERNAL_FOLDER, str(path.parent))
    settings = settings or onnx_runner.stored(model, "tac_session_options")
    return model, onnx_runner.open_session(model.SerializeToString(), settings, options)


@dataclass
class Agreement:
    """Counts of the nodes in the file, by what the runtime's assignment report says of them."""

    # Planned for an accelerator: all of those, and those that the report has there.
    planned: int = 0
    taken: int = 0
    # By op type: the planned nodes that it has on the CPU, and those that it lacks.
    left: Counter = field(default_factory=Counter)
    removed: Counter = field(default_factory=Counter)
    # By op type: nodes on an accelerator against the plan, and those that the runtime made there.
    unplanned: Counter = field(default_factory=Counter)
    made: Counter = field(default_factory=Counter)

    def share(self):
        """Of the planned nodes that the runtime kept."""
        return self.taken / max(1, self.taken + self.left.total()) if self.planned else 1

    def __str__(self):
        groups = {
            name: dict(getattr(self, name)) for name in ("left", "unplanned", "removed", "made")
        }
        notes = (f", {name} {counts}" for name, counts in groups.items() if counts)
        return f"{self.taken} of {self.planned} taken{''.join(notes)}"


def agreement_of(model, session):
    """With the stored plan, and not with the annotations, which are only the means."""
    plan = onnx_runner.stored(model, "tac_plan")
    planned = {
        (own.get("subgraph", 0), own.get("index", 0))
        for graph in plan["graphs"]
        for partition in graph.get("partitions", [])
        for own in partition.get("operators", [])
        if partition["device"] != plan["host"]
    }
    types = {own: node.op_type for own, node in onnx_runner.prepare(model).items()}
    result, on_cpu, offloaded = Agreement(len(planned)), set(), set()
    for node, provider in onnx_runner.assignments(session):
        own = onnx_runner.operator_named(node.name)
        if own:
            (on_cpu if provider == onnx_runner.CPU else offloaded).add(own)
        elif provider != onnx_runner.CPU:
            result.made[node.op_type] += 1
    result.taken = len(planned & offloaded - on_cpu)
    result.left.update(types[own] for own in planned & on_cpu)
    result.removed.update(types[own] for own in planned - on_cpu - offloaded)
    result.unplanned.update(types[own] for own in offloaded - planned)
    return result


def mflop_of(model, folder, *flags):
    """The work count, as the predicted time on a CPU that takes 1 us for each MFLOP."""
    profile = folder / "counting.textproto"
    profile.write_text('name: "counting" devices { name: "CPU" kernels { us_per_mflop: 1 } }')
    return plan_of(model, "--profile", profile, *flags)["predicted_us"]
