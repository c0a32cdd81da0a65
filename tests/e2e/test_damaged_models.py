"""A model that crashes, hangs or exhausts its reader costs only its own job."""

import json
import os
import resource
import signal
import subprocess

import pytest

from harness import models
from harness.programs import BIN, ENVIRONMENT, contents, refusal, tacctl
from harness.service import CLASSIFIER, unsanitized, wait_until
from harness.shared import SHARED, needs_shared
from test_build_systems import worker  # noqa: F401


def damaged(name):
    return SHARED / "field_cases" / "damaged" / f"{name}.mlirbc"


@pytest.fixture(scope="module")
def bytecode(tmp_path_factory):
    path = tmp_path_factory.mktemp("bytecode") / "good.mlirbc"
    tacctl("convert", CLASSIFIER, "-o", path)
    return path


@needs_shared
@pytest.mark.parametrize("name", ["segfault", "abort", "spins"])
def test_damaged_bytecode_is_refused_by_name(name, server, tmp_path):
    for flags in [], ["--server", server]:
        error = refusal("convert", damaged(name), "-o", tmp_path / "out.mlir", *flags, timeout=60)
        assert error.startswith(f"tacctl: error: {damaged(name)}:")
    assert not contents(tmp_path)


@needs_shared
@pytest.mark.parametrize("name", ["segfault", "abort"])
@pytest.mark.parametrize(
    "command",
    [
        "tacctl partition MODEL",
        "tacctl partition -",
        "tacctl explain MODEL",
        "tacctl compare MODEL",
        "tacctl show MODEL",
        "tacctl diff MODEL MODEL",
        "tacctl calibrate table.csv",
        "tac-translate MODEL -output-mlir",
        "tac-opt MODEL",
        "tac-opt",
    ],
)
def test_every_command_that_reads_a_model_refuses_it(command, name, tmp_path):
    (tmp_path / "table.csv").write_text(f"model,device,latency_ms\n{damaged(name)},CPU,1\n")
    program, *words = [damaged(name) if word == "MODEL" else word for word in command.split()]
    result = subprocess.run(
        [BIN / program, *words],
        input=damaged(name).read_bytes(), cwd=tmp_path, env=ENVIRONMENT, capture_output=True,
        timeout=60,
    )  # fmt: skip
    assert result.returncode == 1, result.stderr
    is_piped = command in ("tacctl partition -", "tac-opt")
    assert (b"<stdin>" if is_piped else f"{name}.mlirbc".encode()) in result.stderr


def test_a_worker_gives_the_bytes_that_this_process_would(bytecode, tmp_path):
    # Its result is many times the size of a pipe.
    (tmp_path / "wide.mlir").write_text(models.two_layers(800))
    tacctl("convert", tmp_path / "wide.mlir", "-o", tmp_path / "wide.mlirbc")
    outputs = ["-o", "-", "--format", "tflite"]
    expected = tacctl("partition", tmp_path / "wide.mlir", *outputs, text=False).stdout
    assert tacctl("partition", tmp_path / "wide.mlirbc", *outputs, text=False).stdout == expected
    piped = (tmp_path / "wide.mlirbc").read_bytes()
    assert tacctl("partition", "-", *outputs, text=False, input=piped).stdout == expected
    assert "No space left" in refusal("convert", bytecode, "-o", "/dev/full", "--format", "mlir")
    opt = subprocess.run([BIN / "tac-opt"], input=bytecode.read_bytes(), capture_output=True)
    assert opt.returncode == 0 and b"tfl.conv_2d" in opt.stdout


def batch_errors(*arguments, **options):
    rows = json.loads(tacctl("batch", *arguments, "--json", "-j", 1, status=1, **options).stdout)
    return [row.get("error") for row in rows]


@needs_shared
def test_a_batch_outlives_damaged_models(bytecode):
    inputs = [damaged("segfault"), CLASSIFIER, damaged("spins"), damaged("abort"), bytecode]
    errors = batch_errors(*inputs, timeout=60)
    assert [error is None for error in errors] == [False, True, False, False, True]


@unsanitized
def test_a_batch_outlives_a_model_that_takes_all_memory(tmp_path):
    greedy = tmp_path / "greedy.mlir"
    greedy.write_bytes(CLASSIFIER.read_bytes() + b" " * (100 << 20))

    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (80 << 20, 80 << 20))

    first, second = batch_errors(greedy, CLASSIFIER, preexec_fn=limit)
    assert "greedy.mlir: the job needs more memory" in first and second is None


def children(process):
    found = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True)
    return [int(word) for word in found.stdout.split()]


@unsanitized
def test_a_bazel_worker_reuses_its_process_and_replaces_one_that_dies(worker, tmp_path):  # noqa: F811
    model = models.chain("TANH").save(tmp_path / "model.tflite")

    def partition():
        worker.send("partition", model)
        assert worker.receive().status == 0
        (child,) = children(worker.process)
        return child

    first = partition()
    assert partition() == first
    # It is stopped first, so that it dies in the middle of the job.
    os.kill(first, signal.SIGSTOP)
    worker.send("partition", model, "-o", tmp_path / "out.tflite")
    files = f"/proc/{worker.process.pid}/fd"
    wait_until(lambda: any(os.path.realpath(file) == str(model) for file in os.scandir(files)))
    os.kill(first, signal.SIGKILL)
    worker.receive()
    assert partition() != first


@needs_shared
def test_a_bazel_worker_outlives_damaged_models(worker):  # noqa: F811
    for name in "segfault", "abort":
        worker.send("partition", damaged(name))
        response = worker.receive()
        assert response.status == 1 and f"{name}.mlirbc" in response.output
    worker.send("partition", CLASSIFIER)
    assert worker.receive().status == 0
