"""What the optimizer offloads and is predicted to gain, beside the real GPU accelerator's count."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from harness.builder import load
from harness.optimizing import optimize
from harness.programs import ROOT
from runtimes import GpuAccelerator

HEADER = [
    "Model",
    "Classic delegate",
    "Best stock setting",
    "Gain",
    "Accelerator, by our rules",
    "Accelerator, run",
]
LEAST_GAIN = 0.01


def with_weights(packed: Path, scratch: Path) -> Path:
    path = scratch / packed.stem
    tool = packed.parents[1] / "tools" / "with_weights.py"
    subprocess.run([sys.executable, tool, packed, path], check=True, capture_output=True)
    return path


def gpu_share(prediction: dict[str, Any]) -> str:
    gpu = next(own for own in prediction["delegates"] if own["device"] == "GPU")
    if gpu["fails_to_load"]:
        return "fails"
    return f"{gpu['offloaded_ops']}/{prediction['ops']}" + ("*" if gpu["wrong_ops"] else "")


def real_share(accelerator: GpuAccelerator, model: Path) -> str:
    graphs = load(model).subgraphs
    if len(graphs) > 1:
        return "not counted"
    total, verdict = len(graphs[0].operators), accelerator.judge(model)
    if verdict.outcome == "fails":
        return "fails"
    return f"{total if verdict.outcome == 'takes' else verdict.offloaded_ops}/{total}"


def change(before: str, after: str) -> str:
    return before if before == after else f"{before} to {after}"


def rows(models: list[Path], scratch: Path, always: list[Path]) -> list[list[str]]:
    """One for each model whose stock time or GPU delegate gains, and for each of `always`."""
    accelerator = GpuAccelerator(ROOT / "build" / "vulkan", compares_values=False)
    output, listed = scratch / "optimized.tflite", []
    for model in [*models, *always]:
        classic = optimize(model, output)
        states = classic["before"], classic["after"]
        times = [state["stock_us"] / 1000 for state in states]
        shares = [gpu_share(state) for state in states]
        is_repaired = shares[0].endswith(("fails", "*")) and shares[0] != shares[1]
        gain = 1 - times[1] / times[0]
        if gain <= LEAST_GAIN and not is_repaired and model not in always:
            continue
        current = optimize(model, output, "--profile", "galaxy_s25", "--devices", "GPU")
        listed.append(
            [
                model.stem,
                change(*shares),
                f"{times[0]:.2f} to {times[1]:.2f} ms",
                f"{gain:.0%}",
                change(gpu_share(current["before"]), gpu_share(current["after"])),
                change(real_share(accelerator, model), real_share(accelerator, output)),
            ]
        )
    return listed
