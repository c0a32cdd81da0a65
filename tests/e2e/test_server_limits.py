"""Requests that are too large, too many, hostile or abandoned."""

import hashlib
import os
import re
import signal
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import numpy as np
import pytest

from harness.builder import Model, serialize
from harness.programs import BIN, ENVIRONMENT, refusal, tacctl
from harness.service import CLASSIFIER, JOB, Server, failure, unsanitized, wait_until

MODEL = CLASSIFIER.read_bytes()
AS_TFLITE = JOB | {"format": "MODEL_FORMAT_TFLITE"}


def nested(depth):
    regions = '"x.y"() ({' * depth + "}) : () -> ()" * depth
    return f"func.func @main() {{ {regions} return }}"


def nested_bytecode(depth):
    """Only the section of ops: each has one region of one block of one op, like itself."""
    ops = b"\x05" + b"\x01\x10\x01\x05\x03\x01\x05" * depth + b"\x01\x00\x01"
    return b"ML\xefR\x0d\0\x04\0" + len(ops).to_bytes(8, "little") + ops


def splat(shape):
    kind = f"tensor<{shape}xf32>"
    constant = f"%0 = arith.constant dense<1.0> : {kind}"
    return f"func.func @main() -> {kind} {{\n{constant}\nreturn %0 : {kind} }}"


def doubling(levels):
    """Each function calls the next twice."""
    t = "tensor<8xf32>"
    source = f'func.func private @f{levels}(%x: {t}) -> {t} {{\n%y = "tfl.abs"(%x) : ({t}) -> {t}\n'
    for level in range(levels):
        call = f"call @f{level + 1}"
        name = f"private @f{level}" if level else "@main"
        source += f"""return %y : {t} }}
          func.func {name}(%x: {t}) -> {t} {{
          %h = {call}(%x) : ({t}) -> {t}
          %y = {call}(%h) : ({t}) -> {t}
          """
    return source + f"return %y : {t} }}"


@pytest.mark.parametrize(
    ("flags", "model", "job", "reason"),
    [
        (["--max-model-size", "1kB"], MODEL, JOB, "limit of 1000 bytes"),
        (["--max-ops", 10], MODEL, JOB, r"model:\d+:\d+: .*more ops"),
        (["--max-ops", 1000], doubling(17).encode(), JOB, "with its calls inlined"),
        (["--max-nesting", 5], nested(6).encode(), JOB, "nest deeper"),
        (["--max-tensor-size", "1MB"], splat(250_001).encode(), JOB, "model:2:6: .*a tensor"),
        (["--max-effort", 2], MODEL, {"options": {"effort": 3}}, "effort"),
        (["--max-result-size", "1MB"], splat(500_000).encode(), AS_TFLITE, "result is over"),
        ([], splat(5_000_000).encode(), AS_TFLITE, "use Partition"),
    ],
    ids=["size", "ops", "inlined ops", "nesting", "tensor", "effort", "result", "unary"],
)
def test_each_limit_refuses_and_lets_the_rest_through(flags, model, job, reason):
    with Server(*flags) as server:
        error = failure(server.api.small, model, job)
        assert error.code() == grpc.StatusCode.RESOURCE_EXHAUSTED
        assert re.search(reason, error.details())
        assert server.api.small(splat(250_000).encode()).files
        assert server.api.small(nested(3).encode()).files


def test_a_request_past_the_stated_limits_is_refused_before_its_upload(api):
    limits = api.method("GetServerInfo")({}).limits
    digest = {"hash": "0" * 64, "size_bytes": limits.model_bytes + 1}
    for fields in {"model_digest": digest}, {"profiles": [{}] * (limits.profiles + 1)}:
        call, _ = api.open({"submission": fields})
        assert failure(next, call).code() == grpc.StatusCode.RESOURCE_EXHAUSTED


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (nested(10**6).encode(), "nest deeper"),
        (nested_bytecode(10**6), "nest deeper"),
        (splat("65536x65536x65536").encode(), "a tensor is larger"),
    ],
    ids=["million regions", "million regions in bytecode", "petabyte splat"],
)
def test_bombs_are_refused_while_other_requests_go_on(model, reason, running_server, tmp_path):
    (tmp_path / "bomb.mlir").write_bytes(model)
    flags = ["-o", tmp_path / "out.tflite", "--server", running_server.address]
    with ThreadPoolExecutor() as pool:
        message = pool.submit(refusal, "partition", tmp_path / "bomb.mlir", *flags)
        for spaces in range(10):
            assert running_server.api.small(MODEL + b" " * spaces).files
        assert reason in message.result()


@unsanitized
def test_a_job_past_its_memory_loses_only_its_worker(tmp_path):
    (tmp_path / "model.mlir").write_bytes(MODEL + b" " * (80 << 20))
    with Server("--max-job-memory", "64MiB") as server:
        flags = ["--server", server.address]
        assert "more memory" in refusal("partition", tmp_path / "model.mlir", *flags)
        assert server.api.small().files


@unsanitized
def test_a_crash_loses_only_its_worker():
    with Server() as server:
        with server.frozen_worker() as worker:
            call = server.api.start()
            server.await_metric("jobs_running", 1)
            os.kill(worker, signal.SIGBUS)
        error = failure(call.result)
        assert (error.code(), "SIGBUS" in error.details()) == (grpc.StatusCode.INTERNAL, True)
        assert server.api.small().files


@unsanitized
def test_workers_are_confined_and_hold_no_secret():
    with Server(env=os.environ | {"TAC_TOKEN": "s3cret"}) as server:
        worker = Path(f"/proc/{server.workers()[0]}")
        assert "Seccomp:\t2" in (worker / "status").read_text()
        assert "s3cret" not in (worker / "environ").read_text()
        assert len(list((worker / "fd").iterdir())) == 3


def test_a_killed_worker_costs_a_retry():
    with Server() as server, server.frozen_worker() as worker, ThreadPoolExecutor() as pool:
        run = pool.submit(tacctl, "partition", CLASSIFIER, "--server", server.address)
        server.await_metric("jobs_running", 1)
        os.kill(worker, signal.SIGKILL)
        assert run.result().stdout == tacctl("partition", CLASSIFIER).stdout


def test_a_job_past_its_time_is_stopped():
    with Server("--max-job-time", 2) as server, server.frozen_worker():
        assert "ran past" in failure(server.api.small).details()
        assert not server.workers()


@pytest.mark.parametrize("code", ["CANCELLED", "DEADLINE_EXCEEDED"])
def test_work_stops_with_its_call(code):
    with Server("--jobs", 1) as server, server.frozen_worker():
        timeout = 60 if code == "CANCELLED" else 3
        running = server.api.start(timeout=timeout)
        server.await_metric("jobs_running", 1)
        queued = server.api.start(MODEL + b" ")
        server.await_metric("jobs_queued", 1)
        queued.cancel()
        server.await_metric("jobs_queued", 0)
        if code == "CANCELLED":
            running.cancel()
        server.await_metric("calls", 0)
        assert (server.workers(), server.metric("jobs_total")) == ([], 1)
        assert server.api.small().files


@pytest.mark.parametrize("limit", [["--max-queue", 1], ["--max-calls", 2]])
def test_a_busy_server_refuses_at_once_and_the_client_tries_again(limit):
    with Server("--jobs", 1, *limit) as server, ThreadPoolExecutor() as pool:
        with server.frozen_worker():
            calls = [server.api.start(MODEL + padding) for padding in (b" ", b"  ")]
            server.await_metric("jobs_queued", 1)
            error = failure(server.api.small)
            assert (error.code(), "busy" in error.details()) == (grpc.StatusCode.UNAVAILABLE, True)
            flags = ["--server", server.address, "--retries", 10]
            run = pool.submit(tacctl, "partition", CLASSIFIER, *flags)
            wait_until(lambda: server.log_text().count("busy") > 1)
            # By the unary call alone.
            assert server.metric("uploaded_bytes_total") in (0, len(MODEL))
        assert run.result().stdout and all(call.result() for call in calls)


def test_a_silent_trickling_or_deaf_client_is_cut_off():
    with Server("--stall-time", 1) as server:
        api = server.connect(("grpc.http2.bdp_probe", 0))
        silent, _ = api.open()
        deaf, _ = api.open({"job": AS_TFLITE}, {"model_chunk": splat(10**7).encode()}, None)
        trickling, more = api.open({"job": JOB})
        while not trickling.done() and server.log_text().count("the client stalled") < 3:
            more.put({"model_chunk": b" "})
            time.sleep(0.05)
        wait_until(lambda: server.log_text().count("the client stalled") == 3)
        for call in silent, deaf, trickling:
            assert failure(list, call).code() == grpc.StatusCode.CANCELLED
        assert server.metric("calls") == 0


def test_a_silent_reflection_stream_is_cut_off():
    with Server("--stall-time", 1) as server:
        method = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
        silence = (time.sleep(10) or b"" for _ in range(1))
        call = server.api.channel.stream_stream(method)(silence)
        assert failure(list, call).code() == grpc.StatusCode.CANCELLED


def test_a_full_disk_fails_the_call_and_not_the_server(tmp_path):
    model = tmp_path / "model.mlir"
    model.write_bytes(MODEL + b" " * (2 << 20))
    with Server() as server:
        subprocess.run(["prlimit", f"--pid={server.process.pid}", "--fsize=1000000"], check=True)
        flags = ["--server", server.address, "--retries", 0]
        assert "cannot write a temporary file" in refusal("partition", model, *flags, status=3)
        assert server.api.small().files


def write_huge_model(path, size):
    """Its weights lie after the flatbuffer, in a hole with a few marks."""
    model = Model()
    g = model.main
    rows = size // 4096
    weights = g.constant(np.zeros((1, 1024), np.float32))
    g.table.tensors[weights].shape = [rows, 1024]
    g.returns(g.dense(g.input([1, 1024]), weights))
    buffer = model.table.buffers[-1]
    buffer.data, buffer.offset, buffer.size = None, 4096, rows * 4096
    with path.open("wb") as file:
        file.write(serialize(model.table))
        for mark in range(4096, size, 100_000_000):
            file.seek(mark)
            file.write(str(mark).encode())
        file.truncate(4096 + buffer.size)


@unsanitized
def test_a_model_of_2_5_gb_takes_little_memory(tmp_path):
    model = tmp_path / "huge.tflite"
    write_huge_model(model, 2_500_000_000)

    def output_digest(*flags):
        command = [BIN / "tacctl", "partition", model, "-q", "-o", "-", "--format", "tflite"]
        with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE, env=ENVIRONMENT) as run:
            digest = hashlib.file_digest(run.stdout, "sha256").digest()
        assert run.returncode == 0
        return digest

    with Server() as server, ThreadPoolExecutor() as pool:
        statuses = [Path(f"/proc/{id}/status") for id in [server.process.pid, *server.workers()]]
        remote, peak = pool.submit(output_digest, "--server", server.address), 0
        while not remote.done():
            text = "".join(status.read_text() for status in statuses if status.exists())
            peak = max(peak, sum(map(int, re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", text))))
            time.sleep(0.02)
        print(f"peak anonymous memory: {peak} KiB")
        assert 0 < peak * 1024 < 500e6
        assert server.metric("sent_bytes_total") > 2.49e9
        assert remote.result() == output_digest()
