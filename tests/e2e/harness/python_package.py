"""Helps to test the Python package, in this process and in others."""

import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

from harness.devices import WITH_RUNTIME
from harness.programs import ENVIRONMENT, ROOT

WITH_PACKAGE = WITH_RUNTIME | {"PYTHONPATH": str(ROOT / "python"), "PYTHONDONTWRITEBYTECODE": "1"}


@pytest.fixture
def in_scratch(tmp_path, monkeypatch):
    """Works in an empty folder, with the environment that the tests give tacctl."""
    monkeypatch.chdir(tmp_path)
    for name in os.environ.keys() - ENVIRONMENT.keys():
        monkeypatch.delenv(name)
    for name in WITH_RUNTIME.keys() - ENVIRONMENT.keys():
        monkeypatch.setenv(name, WITH_RUNTIME[name])


def start_script(source, *arguments, **variables):
    """A Python that has imported the package as `tac`, and fails on any warning."""
    source = "import os, sys, tac_partitioner as tac\n" + textwrap.dedent(source)
    return subprocess.Popen(
        [sys.executable, "-X", "dev", "-W", "error", "-c", source, *map(str, arguments)],
        env=WITH_PACKAGE | variables,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )


def output_of(script):
    out, err = script.communicate(timeout=120)
    assert (script.returncode, err) == (0, "")
    return out


def workers(parent=None):
    command = ["pgrep", "-P", str(parent or os.getpid()), "-f", "tacctl --library_worker"]
    return [int(word) for word in subprocess.run(command, capture_output=True).stdout.split()]


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
