"""What tacctl writes is whole or absent, at any size, and never replaces its input."""

import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from harness import models
from harness.builder import Model, quantization
from harness.profiles import device, write_profile
from harness.programs import (
    BIN,
    EXAMPLES,
    contents,
    refusal,
    tacctl,
)
from harness.running import Reference, SteppedModel, run_primary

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


def alternating(folder, pairs):
    """Flags for a model with twice this many partitions."""
    model = models.chain(*["TANH", "ABS"] * pairs).save(folder / "m.tflite")
    return [model, "--profile", write_profile(folder / "chip", device("GPU", ["tanh"]))]


def test_a_large_split_needs_few_descriptors(tmp_path):
    def limit_descriptors():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    flags, split = alternating(tmp_path, 40), tmp_path / "split"
    for _ in ("new files", "replacing them"):
        tacctl("partition", *flags, "--split", split, preexec_fn=limit_descriptors)
        assert len(contents(split)) == 81
    Reference(flags[0]).check(SteppedModel(split))


@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_split_leaves_no_hidden_file(interrupt, tmp_path):
    split = tmp_path / "split"
    command = [BIN / "tacctl", "partition", "-q", *alternating(tmp_path, 300), "--split", split]
    with subprocess.Popen(command) as process:
        while process.poll() is None and not (split.exists() and os.listdir(split)):
            pass
        process.send_signal(interrupt)
    names = os.listdir(split)
    assert not [name for name in names if name.startswith(".")]
    assert len(names) == 601 or (interrupt == signal.SIGKILL and "manifest.json" not in names)


def test_two_outputs_cannot_reach_one_file_through_links(tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "folder").symlink_to("real")
    (tmp_path / "link.json").symlink_to("real/plan.json")
    for other in ("folder/plan.json", "link.json"):
        flags = ["--plan", tmp_path / "real/plan.json", "--problem", tmp_path / other]
        assert "two outputs would go to" in refusal("partition", CLASSIFIER, *flags, status=2)
    assert contents(tmp_path) == {}


def test_a_dangling_link_is_written_through(tmp_path):
    (tmp_path / "plan.json").symlink_to("next")
    (tmp_path / "next").symlink_to("store/plan.json")
    (tmp_path / "split").symlink_to("store/split")
    tacctl("partition", CLASSIFIER, "--plan", "plan.json", "--split", "split", cwd=tmp_path)
    assert (tmp_path / "plan.json").is_symlink() and (tmp_path / "split").is_symlink()
    assert json.loads((tmp_path / "store/plan.json").read_text())["graphs"]
    assert (tmp_path / "store/split/manifest.json").exists()

    (tmp_path / "loop").symlink_to("loop")
    assert "symbolic links" in refusal("partition", CLASSIFIER, "--plan", tmp_path / "loop")


def test_neighbouring_host_work_is_one_file(tmp_path):
    model = Model()
    g = model.main
    x = g.op("TANH", [g.input([1, 8])])
    x = g.op("QUANTIZE", [x], g.tensor([1, 8], "INT8", quantization=quantization(0.01)))
    x = g.op("DEQUANTIZE", [g.reshape(x, [8, 1])], g.tensor([8, 1]))
    g.returns(g.op("ABS", [x]), g.constant(np.float32([1, 2])))
    path, split = model.save(tmp_path / "m.tflite"), tmp_path / "split"
    assert "func_1_CPU" in tacctl("partition", path, "--devices", "CPU").stdout
    tacctl("partition", path, "--devices", "CPU", "--split", split)
    assert len(list(split.glob("*.tflite"))) == 1
    Reference(path).check(SteppedModel(split))
