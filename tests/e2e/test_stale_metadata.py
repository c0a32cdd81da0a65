"""Metadata that depends on the order of ops stays valid, or is dropped with a warning."""

import subprocess

import numpy as np
import pytest

from harness import models
from harness.builder import Model, load
from harness.profiles import device, write_profile
from harness.programs import BIN, refusal, tacctl
from harness.shared import each_shared

MEMORY_PLAN = "OfflineMemoryAllocation"


def names_in(path):
    return {entry.name.decode() for entry in load(path).metadata or []}


@pytest.fixture
def planned(tmp_path):
    """Flags under which the GPU takes ops 0 and 2 together, which changes the order."""
    model = Model()
    g = model.main
    x = g.input([1, 8])
    g.returns(g.op("TANH", [x]), g.op("ABS", [x]), g.op("TANH", [x]))
    model.metadata(MEMORY_PLAN, np.int32([1, 0, 4, 0, 32, 64, 96]).tobytes())
    model.metadata("author", b"someone")
    chip = write_profile(tmp_path / "chip", device("GPU", ["tanh"], launch_us=50))
    return [model.save(tmp_path / "m.tflite"), "--profile", chip]


@pytest.mark.parametrize("flag", ["-o", "--composites", "--signatures", "--split"])
def test_a_memory_plan_is_dropped_when_ops_move(flag, planned, tmp_path):
    out = tmp_path / "out.tflite"
    assert MEMORY_PLAN in tacctl("partition", *planned, flag, out).stderr
    for path in out.glob("*.tflite") if flag == "--split" else [out]:
        assert MEMORY_PLAN not in names_in(path) and "author" in names_in(path)


def test_a_memory_plan_is_kept_while_the_order_holds(planned, tmp_path):
    out, text = tmp_path / "out.tflite", tmp_path / "m.mlir"
    assert tacctl("partition", *planned, "--devices", "CPU", "-o", out).stderr == ""
    assert MEMORY_PLAN in names_in(out)
    tacctl("convert", planned[0], "-o", text)
    assert tacctl("convert", text, "-o", out).stderr == "" and MEMORY_PLAN in names_in(out)


def test_a_reordering_is_not_forgotten_in_mlir(planned, tmp_path):
    text, out = tmp_path / "m.mlir", tmp_path / "out.tflite"
    assert MEMORY_PLAN in tacctl("partition", *planned, "-o", text).stderr
    assert MEMORY_PLAN not in text.read_text()

    tacctl("convert", planned[0], "-o", text)
    passes = [f"-tac-annotate=profile={planned[2]}", "-tac-unpartition"]
    subprocess.run([BIN / "tac-opt", *passes, text, "-o", tmp_path / "moved.mlir"], check=True)
    assert MEMORY_PLAN in tacctl("convert", tmp_path / "moved.mlir", "-o", out).stderr
    assert MEMORY_PLAN not in names_in(out)


def test_the_file_with_signatures_does_not_describe_the_original_s_inputs(tmp_path):
    model = models.chain("TANH")
    model.metadata("TFLITE_METADATA", b"about inputs and outputs")
    out = tmp_path / "out.tflite"
    stderr = tacctl("partition", model.save(tmp_path / "m.tflite"), "--signatures", out).stderr
    assert "TFLITE_METADATA" in stderr and "TFLITE_METADATA" not in names_in(out)


def test_compressed_weights_are_refused(tmp_path):
    model = models.chain("TANH")
    model.metadata("COMPRESSION_METADATA", b"tables by buffer index")
    path = model.save(tmp_path / "m.tflite")
    assert "refers to buffers" in refusal("convert", path, "-o", tmp_path / "out.tflite")


@each_shared("field_cases/offline_memory_plan.tflite")
def test_the_field_case(path, tmp_path):
    def order(file):
        return [list(op.outputs) for op in load(file).subgraphs[0].operators]

    out = tmp_path / "out.tflite"
    stderr = tacctl("partition", path, "-o", out).stderr
    assert (MEMORY_PLAN in names_in(out)) == (order(out) == order(path)) != (MEMORY_PLAN in stderr)
