"""A server that is short of descriptors or disk space, or whose Redis is slow."""

import contextlib
import os
import resource
import socket
import subprocess
import threading
import time
import urllib.error

import grpc
import pytest

from harness import models
from harness.programs import tacctl
from harness.service import CLASSIFIER, JOB, Redis, Server, digest_of, wait_until

TINY = b"func.func @main() { return }"
AS_TFLITE = JOB | {"format": "MODEL_FORMAT_TFLITE"}
OWN_CONNECTION = ("grpc.use_local_subchannel_pool", 1)
REDIS_FAULTS = 'cache_faults_total{cause="redis"}'


def with_descriptors(count):
    return {"wrapper": ["prlimit", f"--nofile={count}:{count}"]}


def start_upload(server, model):
    """On a connection of its own. Returns once the server has made a file for the model."""
    api = server.api.reconnected(OWN_CONNECTION)
    server.clients.append(api)
    call, more = api.open({"submission": {"job": JOB, "model_digest": digest_of(model)}})
    assert next(call).HasField("model_wanted")
    return call, more, model


def finish_upload(call, more, model):
    more.put({"model_chunk": model})
    more.put(None)
    assert any(message.chunk for message in call)


def test_the_cache_gives_up_its_descriptors_to_uploading_clients():
    with Server(**with_descriptors(1024)) as server:
        for spaces in range(520):
            server.api.small(TINY + b" " * spaces)
        uploads = [start_upload(server, TINY + b"\n" * (1 + count)) for count in range(300)]
        tacctl("partition", CLASSIFIER, "--server", server.address, "--retries", 0)
        for upload in uploads:
            finish_upload(*upload)
        assert server.metric("cache_pressure_evictions_total") > 0
        assert server.metric("accept_failures_total") == 0


def test_connections_past_the_budget_are_closed_and_leave_room_for_jobs():
    with Server(**with_descriptors(200)) as server:
        api = server.api
        host, port = server.address.split(":")
        with contextlib.ExitStack() as stack:
            for _ in range(250):
                stack.enter_context(socket.create_connection((host, port)))
            wait_until(lambda: server.metric("connections_refused_total") >= 100)
            assert api.small().files
        tacctl("partition", CLASSIFIER, "--server", server.address)
        assert server.metric("accept_failures_total") == 0


def test_uploads_past_the_budget_are_told_that_the_server_is_busy():
    with Server(**with_descriptors(100)) as server:
        held = []
        with pytest.raises(grpc.RpcError) as refused:
            for count in range(100):
                call, more = server.api.open({"submission": {"job": JOB}})
                next(call)
                held.append((call, more, TINY + b" " * count))
        assert refused.value.code() == grpc.StatusCode.UNAVAILABLE
        assert "open files" in refused.value.details() and len(held) > 30
        for upload in held:
            finish_upload(*upload)


def test_the_listener_recovers_when_descriptors_come_back():
    with Server() as server:
        assert server.get("/healthz") == "ok\n"
        limits = resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        flags = ["partition", CLASSIFIER, "--server", server.address]
        tacctl(*flags, "--timeout", 0.5, status=3)
        wait_until(lambda: "accept_failed" in server.log_text())
        with pytest.raises(OSError):
            server.get("/healthz", timeout=0.3)
        resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, limits)
        tacctl(*flags)
        assert server.get("/healthz") == "ok\n"


def test_the_probe_fails_once_the_port_is_closed():
    with Server() as server:
        upload = start_upload(server, TINY)
        server.process.terminate()
        wait_until(lambda: "draining" in server.log_text())
        with pytest.raises(urllib.error.HTTPError, match="503"):
            server.get("/healthz")
        finish_upload(*upload)


@pytest.fixture
def small_disk(tmp_path):
    """Options for a server whose TMPDIR holds 16 MB."""
    folder = tmp_path / "disk"
    folder.mkdir()
    script = 'mount -t tmpfs -o size=16m none "$TMPDIR" && exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh"]
    environment = os.environ | {"TMPDIR": str(folder)}
    if subprocess.run([*wrapper, "true"], env=environment, capture_output=True).returncode:
        pytest.skip("this system lets no user mount a file system")
    return {"wrapper": wrapper, "env": environment}


def test_the_cache_makes_room_on_a_small_disk(small_disk, tmp_path):
    model = tmp_path / "model.mlir"

    def convert(size, padding, status=0):
        model.write_text(models.two_layers(size) + " " * padding)
        flags = ["--server", server.address, "--retries", 0]
        return tacctl("convert", model, "-o", tmp_path / "out.tflite", *flags, status=status)

    def fill_cache():
        for spaces in range(12):
            convert(500, spaces)
        assert 4 << 20 < server.metric("cache_bytes") <= 8 << 20

    with Server(**small_disk) as server:
        fill_cache()
        # A result, and then an upload, that fit only if the cache lets go.
        convert(1200, 0)
        fill_cache()
        convert(8, 12 << 20)
        assert "No space left" in convert(8, 17 << 20, status=3).stderr
        fill_cache()

        # Another program takes the rest of the disk.
        disk = f"/proc/{server.process.pid}/root{small_disk['env']['TMPDIR']}"
        with open(f"{disk}/other", "wb") as other:
            other.write(bytes(7 << 20))
        wait_until(lambda: server.metric("cache_bytes") < 5 << 20)


class SlowRedis(contextlib.AbstractContextManager):
    """Stands before a real Redis, and holds each reply for `delay` seconds."""

    def __init__(self, redis, delay):
        self.redis, self.delay = redis, delay
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"redis://127.0.0.1:{self.listener.getsockname()[1]}"
        threading.Thread(target=self.serve, daemon=True).start()

    def __exit__(self, *_):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                client, _ = self.listener.accept()
                redis = socket.create_connection(("127.0.0.1", self.redis.port))
                asked = threading.Event()
                for ends in (client, redis, asked, False), (redis, client, asked, True):
                    threading.Thread(target=self.copy, args=ends, daemon=True).start()

    def copy(self, source, target, asked, is_reply):
        with contextlib.suppress(OSError), source:
            while data := source.recv(1 << 20):
                if not is_reply:
                    asked.set()
                elif asked.is_set():
                    asked.clear()
                    time.sleep(self.delay)
                target.sendall(data)


def test_a_slow_redis_holds_up_neither_an_answer_nor_a_look_up():
    # The result takes eight chunks in Redis.
    wide = models.two_layers(1000).encode(), AS_TFLITE
    with Redis() as redis, SlowRedis(redis, 0.5) as slow:
        with Server("--cache", slow.url) as server:
            api = server.connect(("grpc.max_receive_message_length", -1))
            computed = api.small(*wide)
            assert len(redis("KEYS", "*")) < 8
            assert server.metric(REDIS_FAULTS) > 0
            slow.delay = 0
        # The server sent the rest before it ended.
        assert len(redis("KEYS", "*")) == 8

        slow.delay = 0.5
        with Server("--cache", slow.url) as server:
            api = server.connect(("grpc.max_receive_message_length", -1))
            # Computing it again is quicker than eight slow replies.
            again = api.small(*wide)
            assert not again.cached
            assert digest_of(again.files[0].contents) == digest_of(computed.files[0].contents)
            assert server.metric(REDIS_FAULTS) > 0
            slow.delay = 0
