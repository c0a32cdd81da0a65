"""What tacctl writes is whole or absent, at any size, and never replaces its input."""

import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from harness import models
from harness.programs import (
    BIN,
    EXAMPLES,
    contents,
    refusal,
    tacctl,
)
from harness.running import run_primary

CLASSIFIER = EXAMPLES / "classifier.mlir"


def test_the_input_is_never_overwritten(tmp_path):
    path = models.chain("TANH").save(tmp_path / "func_0_CPU_FLOAT.tflite")
    (tmp_path / "link.tflite").symlink_to(path)
    before = contents(tmp_path)
    for flags in (
        ["-o", path],
        ["-o", tmp_path / "link.tflite"],
        ["--plan", path],
        ["--split", tmp_path],
    ):
        assert "would be overwritten" in refusal("partition", path, *flags, status=2)
    assert contents(tmp_path) == before


def test_a_failed_write_changes_nothing(tmp_path):
    (tmp_path / "old.tflite").write_text("an earlier result")
    flags = [
        "--plan",
        tmp_path / "plan.json",
        "-o",
        tmp_path / "old.tflite",
        "--split",
        tmp_path / "new",
    ]

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "File too large" in refusal("partition", CLASSIFIER, *flags, preexec_fn=limit_file_size)
    assert "No space left" in refusal("partition", CLASSIFIER, *flags, "--signatures", "/dev/full")
    assert [path.name for path in tmp_path.iterdir()] == ["old.tflite"]
    assert (tmp_path / "old.tflite").read_text() == "an earlier result"


def test_a_kill_in_mid_write_leaves_nothing(tmp_path):
    (tmp_path / "model.mlir").write_text(models.two_layers(30_000))
    command = [BIN / "tacctl", "partition", "model.mlir", "-o", "out.tflite", "--plan", "plan.json"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        counters = Path(f"/proc/{process.pid}/io")
        while process.poll() is None and int(counters.read_text().split()[3]) < 10**7:
            time.sleep(0.001)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert [path.name for path in tmp_path.iterdir()] == ["model.mlir"]


def test_a_model_above_2_gb_is_stored_by_offset_and_runs(tmp_path):
    size, large, out = 16_600, tmp_path / "large.tflite", tmp_path / "out.tflite"
    try:
        tacctl("convert", "-", "-o", large, input=models.two_layers(size))
        tacctl("partition", large, "-o", out)
        assert out.stat().st_size > 2**31
        interpreter = Interpreter(
            str(out), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        (result,) = run_primary(interpreter, [np.eye(1, size, size - 1, np.float32)])
        np.testing.assert_array_equal(result, np.full((1, size), 2.0 * size))
    finally:
        large.unlink(missing_ok=True)
        out.unlink(missing_ok=True)
