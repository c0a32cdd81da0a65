"""Runs the built programs."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BIN = Path(os.environ.get("TAC_BIN_DIR", ROOT / "build" / "bin"))
EXAMPLES = ROOT / "examples"
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if name not in ("TAC_SERVER", "TAC_PROFILE")
}


def tacctl(*arguments, status=0, **options):
    """Runs tacctl and checks its exit status, unless that is None."""
    options = {"text": True, "env": ENVIRONMENT, "timeout": 300} | options
    result = subprocess.run([BIN / "tacctl", *map(str, arguments)], capture_output=True, **options)
    assert status in (None, result.returncode), result.stderr
    return result


def refusal(*arguments, status=1, **options):
    """The error message of a command that must fail."""
    return tacctl(*arguments, status=status, **options).stderr


def plan_of(model, *flags):
    return json.loads(tacctl("partition", model, "--plan", "-", *flags).stdout)


def problem_of(model, *flags):
    return json.loads(tacctl("partition", model, "--problem", "-", *flags).stdout)


def offloaded(plan, graph=0):
    """The device and ops of each partition that is not on the CPU."""
    partitions = plan["graphs"][graph]["partitions"]
    return [(p["device"], p["ops"]) for p in partitions if p["device"] != "CPU"]


def contents(folder):
    """The bytes of every file below a folder, by relative path."""
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}
