"""The protos may only grow from those of each release."""

import shutil
import subprocess
import sys
from pathlib import Path

from harness.programs import ROOT
from harness.shared import each_shared

each_release = each_shared("released/*/protos.binpb")


def breaking_changes(protos, release):
    buf = Path(sys.executable).with_name("buf")
    result = subprocess.run(
        [buf, "breaking", protos, "--against", release], capture_output=True, text=True
    )
    assert result.stderr == "" and (result.returncode != 0) == bool(result.stdout)
    return result.stdout


@each_release
def test_no_change_breaks_a_release(path):
    assert breaking_changes(ROOT / "proto", path) == ""


@each_release
def test_a_renamed_field_would_be_noticed(path, tmp_path):
    job = shutil.copytree(ROOT / "proto", tmp_path / "proto") / "tac" / "v1" / "job.proto"
    job.write_text(job.read_text().replace("string model_name = 1", "string name = 1"))
    assert "model_name" in breaking_changes(tmp_path / "proto", path)
