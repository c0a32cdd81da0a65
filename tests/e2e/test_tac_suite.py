"""TAC's own FileCheck tests, run as they are written, one case at a time."""

import re
import subprocess

import pytest

from harness.programs import BIN, ENVIRONMENT
from harness.shared import SHARED, needs_shared

# By file and position; docs/from-tac.md gives the reasons.
DIFFERENT = {
    "device-transform-gpu-3",
    "device-transform-gpu-10",
    "e2e-device-transform-nnapi-0",
    "e2e-simple-graph-0",
    "get-alternative-subgraph-3",
}


def cases():
    for path in sorted(SHARED.glob("mlir/tac_suite/*.mlir")) if SHARED else []:
        text = path.read_text()
        commands = re.findall(r"// RUN: (.*)", text)
        for index, case in enumerate(text.split("// -----\n")):
            name = f"{path.stem}-{index}"
            marks = [pytest.mark.xfail(strict=True)] if name in DIFFERENT else []
            yield pytest.param(commands, case, id=name, marks=marks)


def has_checks(command, case):
    prefix = re.search(r"--check-prefix(?:es)?=(\S+)", command)
    return re.search(rf"// {prefix[1] if prefix else 'CHECK'}(-LABEL|-SAME|-DAG|-NOT)?:", case)


@needs_shared
@pytest.mark.parametrize(("commands", "case"), list(cases()))
def test_passes_unchanged(commands, case, tmp_path):
    (tmp_path / "case.mlir").write_text(case)
    commands = [command for command in commands if has_checks(command, case)]
    assert commands
    for command in commands:
        command = re.sub("tac-opt-all-backends|litert-opt", "tac-opt", command)
        command = command.replace("FileCheck", "FileCheck-22").replace("%s", "case.mlir")
        environment = ENVIRONMENT | {"PATH": f"{BIN}:{ENVIRONMENT['PATH']}"}
        shell = ["bash", "-o", "pipefail", "-c", command]
        subprocess.run(shell, cwd=tmp_path, env=environment, check=True)
