"""What rewrites are predicted to gain, and how far the inexact ones move a model's outputs."""

import subprocess
from pathlib import Path

import numpy as np

from harness.programs import BIN, offloaded, plan_of, tacctl
from harness.running import Reference, WholeModel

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


def drift_rows(models: list[Path], scratch: Path) -> list[list[str]]:
    """A step of a float output is 1/255 of its range."""
    rows, written = [], scratch / "written.tflite"
    for path in models:
        command: list[str | Path] = [BIN / "tac-translate", path, "-device-specs=GPU,CPU"]
        subprocess.run([*command, "-o", written], check=True, capture_output=True)
        count = tacctl("show", written, "--json").stdout.count('"inexact": true')
        if not count or not (calls := Reference(path).calls):
            continue
        model, steps = WholeModel(written), []
        for key, inputs, outputs, _ in calls:
            for name, got in model.run(key, inputs)[0].items():
                want = outputs[name].astype(np.float64)
                step = np.ptp(want) / 255 if got.dtype.kind == "f" else 1
                steps += list((np.abs(want - got) / (step or 1)).flat)
        rows.append([path.stem, str(count), f"{np.mean(steps):.2f}", f"{np.ceil(max(steps)):.0f}"])
    return rows
