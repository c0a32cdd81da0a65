"""Compares the op types that LiteRT's GPU accelerator refuses with those that a profile refuses.

The accelerator needs a Vulkan driver that Dawn accepts, such as Mesa 26's software one.
"""

import re
import subprocess
import sys
from pathlib import Path

from harness.programs import EXAMPLES, problem_of

PROFILE = EXAMPLES / "gpu_accelerator.textproto"
COMPILE = """import sys
from ai_edge_litert.compiled_model import CompiledModel, HardwareAccelerator as Use
CompiledModel.from_file(sys.argv[1], hardware_accel=Use.GPU | Use.CPU)
"""
# A plan folds these into constants, or has no device for them.
UNPLACED = {"densify", "dequantize"}


def refused_by_accelerator(model: Path) -> set[str] | None:
    """None if it cannot compile the model. It names what it refuses only in its log."""
    run = subprocess.run([sys.executable, "-c", COMPILE, model], capture_output=True, text=True)
    lists = re.findall(r"not supported by GPU delegate:\n(.*?) operations will", run.stderr, re.S)
    names = re.findall(r"^([A-Z][A-Z_\d]+)[: ]", "\n".join(lists), re.M)
    return {name.lower() for name in names} - UNPLACED if run.returncode == 0 else None


def refused_by_profile(model: Path, profile: str | Path) -> set[str]:
    problem = problem_of(model, "--profile", profile, "--devices", "CPU,GPU")
    ops = [op for graph in problem["graphs"] for op in graph["ops"]]
    return {op["type"].split(":")[0] for op in ops if "GPU" not in op["cost_us"]} - UNPLACED


def rows(models: list[Path]) -> list[list[str]]:
    result = []
    for model in models:
        if (real := refused_by_accelerator(model)) is not None:
            differences = [real ^ refused_by_profile(model, p) for p in ("pixel4", PROFILE)]
            result.append([model.stem, *(", ".join(sorted(d)) or "same" for d in differences)])
    return result
