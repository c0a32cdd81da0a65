"""What rewrites are predicted to gain, and how far the inexact ones move a model's outputs."""

import json
import subprocess
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from harness.programs import BIN, offloaded, plan_of, tacctl
from harness.running import Reference, interpreter_for, run_primary

PROFILES = ("pixel4", "pixel3", "galaxy_s10", "galaxy_s24")


def gain_rows(models: list[Path]) -> list[list[str]]:
    rows = []
    for profile in PROFILES:
        for model in models:
            after = plan_of(model, "--profile", profile)
            if not after["rewrites"]:
                continue
            before = plan_of(model, "--profile", profile, "--no-rewrites")
            times = before["predicted_us"] / 1000, after["predicted_us"] / 1000
            rows.append(
                [
                    f"`{profile}`",
                    model.stem,
                    str(len(after["rewrites"])),
                    f"{len(offloaded(before))} to {len(offloaded(after))}",
                    f"{times[0]:.2f} to {times[1]:.2f} ms",
                    f"{1 - times[1] / times[0]:.1%}",
                ]
            )
    return rows


def drift(reference: Reference, interpreter: Interpreter) -> str:
    """The mean and the most, in steps. That of a float output is 1/255 of its range."""
    steps: list[float] = []
    for _, inputs, outputs, _ in reference.calls:
        for want, got in zip(
            outputs.values(), run_primary(interpreter, inputs.values()), strict=True
        ):
            step = np.ptp(want) / 255 if got.dtype.kind == "f" else 1
            steps += list((np.abs(want.astype(np.float64) - got) / (step or 1)).flat)
    return f"{np.mean(steps):.2f} / {np.ceil(max(steps)):.0f}"


def drift_rows(models: list[Path], scratch: Path) -> list[list[str]]:
    rows, written = [], scratch / "written.tflite"
    for path in models:
        command: list[str | Path] = [BIN / "tac-translate", path, "-device-specs=GPU,CPU"]
        subprocess.run([*command, "-o", written], check=True, capture_output=True)
        plan = json.loads(tacctl("show", written, "--json").stdout)
        count = sum(rewrite["inexact"] for rewrite in plan["rewrites"])
        if count and (reference := Reference(path)).calls:
            others = interpreter_for(written), Interpreter(str(path), num_threads=1)
            rows.append([path.stem, str(count), *(drift(reference, other) for other in others)])
    return rows
