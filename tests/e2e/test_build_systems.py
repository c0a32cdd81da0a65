"""The Bazel rule under a real Bazel, the worker's protocol, and the CMake function."""

import json
import os
import shutil
import subprocess

import pytest
from google.protobuf import descriptor_pb2, message_factory, proto

from harness import models
from harness.profiles import device, write_profile
from harness.programs import BIN, ENVIRONMENT, EXAMPLES, ROOT, offloaded, tacctl

CLASSIFIER = EXAMPLES / "classifier.mlir"

BUILD = """
load("@rules_tac//:tac.bzl", "tac_partition")

tac_partition(
    name = "classifier",
    model = "classifier.mlir",
    out = "classifier.tflite",
    report = "classifier.html",
    profile = "pixel3",
    devices = ["GPU"],
)

tac_partition(
    name = "chain",
    model = "chain.tflite",
    plan = "chain.json",
    split = "pieces",
    profile_file = "chip",
    flags = ["--pin", "name:layer0|a b=CPU"],
)

tac_partition(
    name = "slow",
    model = "classifier.mlir",
    plan = "slow.json",
    flags = ["--gate-latency=1ms"],
)
"""


def test_bazel_partitions_through_one_worker(tmp_path):
    space = tmp_path / "space"
    space.mkdir()
    (space / "WORKSPACE").write_text(f"""
local_repository(name = "rules_tac", path = "{ROOT / "integrations" / "bazel"}")
load("@rules_tac//:tac.bzl", "tacctl_repository")
tacctl_repository(name = "tacctl")
""")
    (space / "BUILD").write_text(BUILD)
    shutil.copy(CLASSIFIER, space)
    models.chain("TANH", "TANH", "ABS").save(space / "chain.tflite")
    write_profile(space / "chip", device("GPU", ["tanh"]))
    environment = ENVIRONMENT | {"PATH": f"{BIN}:{os.environ['PATH']}"}

    def bazel(*arguments, succeeds=True):
        startup = ["--nohome_rc", f"--output_user_root={tmp_path}/out", "--max_idle_secs=60"]
        result = subprocess.run(
            ["bazel", *startup, *arguments],
            cwd=space, env=environment, capture_output=True, text=True, timeout=600,
        )  # fmt: skip
        assert (result.returncode == 0) == succeeds, result.stderr
        return result.stderr

    def build(*arguments, **options):
        flags = ["--experimental_repository_disable_download", "--action_env=ASAN_OPTIONS"]
        return bazel("build", "--worker_verbose", *flags, *arguments, **options)

    def plan():
        return offloaded(json.loads((built / "chain.json").read_text()))

    built = space / "bazel-bin"
    try:
        log = build("//:classifier", "//:chain")
        assert "2 worker" in log and "Created new" in log
        flags = ["--profile", "pixel3", "--devices", "GPU", "--format", "tflite"]
        local = tacctl("partition", CLASSIFIER, *flags, "-o", "-", text=False).stdout
        assert (built / "classifier.tflite").read_bytes() == local
        assert (built / "pieces" / "func_1_GPU_FLOAT.tflite").exists()
        assert plan() == [("GPU", [1])]

        assert "over the budget of 1.000 ms" in build("//:slow", succeeds=False)

        write_profile(space / "chip", device("GPU", ["tanh", "abs"]))
        log = build("//:classifier", "//:chain")
        assert "1 worker" in log and "Created new" not in log
        assert plan() == [("GPU", [1, 2])]

        write_profile(space / "chip", device("GPU", ["abs"]))
        assert " worker" not in build("//:chain", "--strategy=TacPartition=local")
        assert plan() == [("GPU", [2])]
    finally:
        bazel("shutdown")


def work_messages():
    """Bazel's two messages by their published field numbers, apart from the product's copy."""
    field = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name="work.proto", syntax="proto3")
    for name, fields in {
        "Request": [("arguments", 1, "STRING"), ("id", 3, "INT32"), ("cancel", 4, "BOOL")],
        "Response": [("status", 1, "INT32"), ("output", 2, "STRING"), ("id", 3, "INT32"),
                     ("cancelled", 4, "BOOL")],
    }.items():  # fmt: skip
        message = file.message_type.add(name=name)
        for key, number, kind in fields:
            label = field.LABEL_REPEATED if key == "arguments" else field.LABEL_OPTIONAL
            message.field.add(name=key, number=number, type=f"TYPE_{kind}", label=label)
    classes = message_factory.GetMessages([file])
    return classes["Request"], classes["Response"]


class Worker:
    Request, Response = work_messages()

    def __init__(self, process):
        self.process = process

    def send(self, *arguments, **fields):
        request = self.Request(arguments=map(str, arguments), **fields)
        proto.serialize_length_prefixed(request, self.process.stdin)
        self.process.stdin.flush()

    def receive(self):
        return proto.parse_length_prefixed(self.Response, self.process.stdout)


@pytest.fixture
def worker():
    command = [BIN / "tacctl", "--persistent_worker"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        yield Worker(process)
        process.stdin.close()
        assert process.stdout.read() == b""
        assert process.wait(timeout=60) == 0


def test_a_worker_outlives_bad_requests(worker):
    for arguments, status, words in [
        (["partition", "absent.tflite"], 1, "cannot read 'absent.tflite'"),
        (["partition", "--nonsense"], 2, "unknown flag"),
        (["partition", CLASSIFIER, "-o", "-"], 2, "a worker cannot use '-'"),
        (["partition", CLASSIFIER, "--gate-partitions", "0"], 4, "gate failed"),
        (["--help"], 0, "Examples:"),
        (["partition", CLASSIFIER], 0, tacctl("partition", CLASSIFIER).stdout),
    ]:
        worker.send(*arguments)
        response = worker.receive()
        assert (response.status, response.id) == (status, 0) and words in response.output


def test_a_worker_answers_each_of_many_requests_once(worker, tmp_path):
    for number in range(1, 21):
        flags = ["--profile", f"pixel{3 + number % 2}", "--plan", tmp_path / f"{number}.json"]
        worker.send("partition", CLASSIFIER, *flags, id=number)
    responses = {response.id: response for response in (worker.receive() for _ in range(20))}
    for number in range(1, 21):
        profile = f"pixel{3 + number % 2}"
        assert responses[number].status == 0 and profile in responses[number].output
        assert json.loads((tmp_path / f"{number}.json").read_text())["profile"] == profile


def test_a_cancelled_request_writes_nothing(worker, tmp_path):
    pipe = tmp_path / "model"
    os.mkfifo(pipe)
    worker.send("partition", pipe, "--plan", tmp_path / "plan.json", id=1)
    with pipe.open("wb") as model:
        worker.send(id=1, cancel=True)
        worker.send(id=7, cancel=True)
        worker.send("--version", id=2)
        assert worker.receive().id == 2
        model.write(CLASSIFIER.read_bytes())
    response = worker.receive()
    assert response.id == 1 and response.cancelled
    assert not (tmp_path / "plan.json").exists()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_cmake_partitions_when_an_input_changes(generator, tmp_path):
    source, built = tmp_path / "my app", tmp_path / "built"
    source.mkdir()
    (source / "CMakeLists.txt").write_text(f"""
cmake_minimum_required(VERSION 3.18)
project(app NONE)
include("{ROOT}/integrations/cmake/TacPartition.cmake")
tac_partition(chain ALL MODEL chain.tflite OUTPUT out/chain.tflite PLAN plan.json SPLIT pieces
              PROFILE chip.textproto DEVICES GPU FLAGS --pin "layer0|x y=CPU" --gate-partitions 1)
""")
    models.chain("TANH", "TANH", "ABS", "NEG").save(source / "chain.tflite")

    def cmake(*arguments, succeeds=True):
        result = subprocess.run(
            ["cmake", *arguments], env=ENVIRONMENT, capture_output=True, text=True
        )
        assert (result.returncode == 0) == succeeds, result.stdout + result.stderr
        return result.stdout + result.stderr

    def build_with(*ops, **options):
        write_profile(source / "chip.textproto", device("GPU", ops))
        return cmake("--build", built, **options)

    cmake("-S", source, "-B", built, "-G", generator, f"-DTAC_TACCTL={BIN / 'tacctl'}")
    build_with("tanh")
    assert offloaded(json.loads((built / "plan.json").read_text())) == [("GPU", [1])]
    assert (built / "pieces" / "manifest.json").exists()
    assert "Partitioning" not in cmake("--build", built)
    build_with("tanh", "abs")
    stored = tacctl("show", built / "out" / "chain.tflite", "--json").stdout
    assert offloaded(json.loads(stored)) == [("GPU", [1, 2])]
    assert "gate failed" in build_with("tanh", "neg", succeeds=False)
    assert "gate failed" in cmake("--build", built, succeeds=False)
