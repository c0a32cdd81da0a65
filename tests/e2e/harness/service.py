"""Real servers on loopback, and a client that knows only what reflection tells it."""

import contextlib
import hashlib
import json
import os
import queue
import signal
import socket
import subprocess
import tempfile
import time
import urllib.request
from pathlib import Path

import grpc
import pytest
from google.protobuf import descriptor_pool, message_factory
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from harness.programs import BIN, EXAMPLES

SERVICE = "tac.v1.PartitionerService"
CLASSIFIER = EXAMPLES / "classifier.mlir"
JOB = {"artifacts": ["ARTIFACT_KIND_MODEL"]}
IS_SANITIZED = "ASAN_OPTIONS" in os.environ
unsanitized = pytest.mark.skipif(IS_SANITIZED, reason="the sanitizers take over memory and crashes")


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def digest_of(model):
    return {"hash": hashlib.sha256(model).hexdigest(), "size_bytes": len(model)}


def failure(call, *arguments, **options):
    with pytest.raises(grpc.RpcError) as error:
        call(*arguments, **options)
    return error.value


class Api:
    """Messages are given as dictionaries."""

    def __init__(self, address, options=(), pool=None):
        self.address = address
        self.channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0), *options])
        self.pool = pool or descriptor_pool.DescriptorPool(
            ProtoReflectionDescriptorDatabase(self.channel)
        )
        self.methods = self.pool.FindServiceByName(SERVICE).methods_by_name

    def reconnected(self, *options):
        """Another client, which need not ask for the messages again."""
        return Api(self.address, options, self.pool)

    def message(self, name):
        return message_factory.GetMessageClass(self.pool.FindMessageTypeByName(f"tac.v1.{name}"))

    def method(self, name, as_stream=False):
        request, response = self.message(f"{name}Request"), self.message(f"{name}Response")
        kind = self.channel.stream_stream if as_stream else self.channel.unary_unary
        return kind(
            f"/{SERVICE}/{name}",
            lambda fields: request(**fields).SerializeToString(),
            response.FromString,
        )

    def partition(self, *messages, **options):
        return list(self.method("Partition", True)(iter(messages), **({"timeout": 60} | options)))

    def open(self, *messages, method="Partition", **options):
        """A call that stays open: put more messages in the queue, and None to close it."""
        more = queue.SimpleQueue()
        for message in messages:
            more.put(message)
        call = self.method(method, True)(iter(more.get, None), **({"timeout": 60} | options))
        call.add_done_callback(lambda _: more.put(None))
        return call, more

    def start(self, model=None, job=JOB, timeout=60, metadata=None, **fields):
        model = CLASSIFIER.read_bytes() if model is None else model
        request = {"job": job, "model": model} | fields
        return self.method("PartitionSmall").future(request, timeout=timeout, metadata=metadata)

    def small(self, *arguments, **options):
        """The first result."""
        return self.start(*arguments, **options).result().results[0]

    def diagnostic(self, error):
        trailer = dict(error.trailing_metadata())["grpc-status-details-bin"]
        status = self.message("ErrorStatus").FromString(trailer)
        assert (status.code, status.message) == (error.code().value[0], error.details())
        diagnostic = self.message("Diagnostic")()
        assert status.details[0].type_url == "type.googleapis.com/tac.v1.Diagnostic"
        diagnostic.ParseFromString(status.details[0].value)
        return diagnostic


class Server(contextlib.AbstractContextManager):
    """It must end cleanly, with nothing but JSON in its log."""

    def __init__(self, *flags, wrapper=(), **options):
        self.log_file = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [BIN / "tac-server", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"]
        options = {"stdout": subprocess.PIPE, "stderr": self.log_file, "text": True} | options
        self.process = subprocess.Popen([*wrapper, *command, *map(str, flags)], **options)
        line = self.process.stdout.readline()
        assert line.startswith("listening on 127.0.0.1:"), self.log_text()
        self.address = line.split()[-1]
        self.metrics_address = self.process.stdout.readline().split()[-1]
        self.clients = []

    def __exit__(self, *_):
        for client in self.clients:
            client.channel.close()
        self.process.terminate()
        assert self.process.wait(timeout=60) == 0, self.log_text()
        self.log()

    @property
    def api(self):
        return self.clients[0] if self.clients else self.connect()

    def connect(self, *options):
        self.clients.append(Api(self.address, options))
        return self.clients[-1]

    def log_text(self):
        return Path(self.log_file.name).read_text()

    def log(self):
        lines = self.log_text().splitlines()
        assert all(line.startswith("{") for line in lines), self.log_text()
        return [json.loads(line) for line in lines]

    def get(self, path, timeout=60):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.metrics_address}{path}", timeout=timeout) as response:
            return response.read().decode()

    def metric(self, name):
        lines = self.get("/metrics").splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(f"tac_{name} "))

    def await_metric(self, name, value):
        wait_until(lambda: self.metric(name) == value)

    def workers(self):
        found = subprocess.run(["pgrep", "-P", str(self.process.pid)], capture_output=True)
        return [int(word) for word in found.stdout.split()]

    @contextlib.contextmanager
    def frozen_worker(self):
        """The next job stays in progress until the block ends."""
        (worker,) = self.workers()
        os.kill(worker, signal.SIGSTOP)
        try:
            yield worker
        finally:
            if worker in self.workers():
                os.kill(worker, signal.SIGCONT)


class Redis(contextlib.AbstractContextManager):
    def __init__(self, *flags):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = str(probe.getsockname()[1])
        self.url = f"redis://127.0.0.1:{self.port}"
        self.flags = flags
        self.start()

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", self.port, "--save", ""]
        self.process = subprocess.Popen([*command, *self.flags], stdout=subprocess.PIPE, text=True)
        assert any("Ready to accept" in line for line in self.process.stdout)

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()

    def __call__(self, *words):
        command = ["redis-cli", "-h", "127.0.0.1", "-p", self.port, *map(str, words)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
