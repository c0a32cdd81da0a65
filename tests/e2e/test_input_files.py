"""An input that changes during a run, or is past its limit, gives an error and no output."""

import os
import resource
import subprocess
import zlib

import numpy as np
import pytest

from harness.builder import Model
from harness.programs import BIN, ENVIRONMENT, refusal


def overwrite(path):
    with path.open("r+b") as file:
        file.seek(path.stat().st_size // 2)
        file.write(b"\1" * 4096)


def overwrite_keeping_its_time(path):
    before = path.stat()
    overwrite(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def truncate(path):
    os.truncate(path, 0)


def replace(path):
    path.with_suffix(".new").write_bytes(b"another file")
    path.with_suffix(".new").replace(path)


@pytest.mark.parametrize("change", [overwrite, overwrite_keeping_its_time, truncate, replace])
@pytest.mark.parametrize("out", ["out.tflite", "out.mlir"])
def test_an_input_that_changes_in_mid_run(change, out, tmp_path):
    model = Model()
    g = model.main
    x = g.dense(g.input([1, 300]), g.constant(np.ones((300, 300), np.float32)))
    for _ in range(1000):
        x = g.op("TANH", [x])
    g.returns(x)
    path, pipe = model.save(tmp_path / "m.tflite"), tmp_path / "pipe"
    os.mkfifo(pipe)
    # The problem is written first, and is larger than the pipe, so the run waits here.
    command = [BIN / "tacctl", "partition", path, "--problem", pipe, "-o", tmp_path / out, "-q"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=ENVIRONMENT) as process:
        with pipe.open("rb") as reader:
            change(path)
            reader.read()
        stderr = process.stderr.read()
    if change is replace:
        assert (process.returncode, stderr) == (0, "")
    else:
        assert process.returncode == 1 and "m.tflite' changed while it was being read" in stderr
    assert (tmp_path / out).exists() == (change is replace)


def test_a_gzipped_problem_past_its_limit_is_refused_in_little_memory(tmp_path):
    member = zlib.compress(b" " * 2**24, wbits=31)
    (tmp_path / "huge.json.gz").write_bytes(member * 65)

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (2**28, 2**28))

    sanitized = "ASAN_OPTIONS" in os.environ
    stderr = refusal(
        "solve", tmp_path / "huge.json.gz", preexec_fn=None if sanitized else limit_memory
    )
    assert "over the limit of 1 GiB" in stderr


def test_a_truncated_gzip_file_is_refused(tmp_path):
    (tmp_path / "cut.json.gz").write_bytes(zlib.compress(b'{"devices": []}', wbits=31)[:-9])
    assert "unexpected end of file" in refusal("solve", tmp_path / "cut.json.gz")
