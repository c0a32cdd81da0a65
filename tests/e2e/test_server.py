"""A real tac-server on loopback, through tacctl and through stubs that know only its reflection."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf import descriptor_pool, message_factory
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from harness import models
from harness.builder import Model, weights
from harness.profiles import device, write_profile
from harness.programs import BIN, ENVIRONMENT, EXAMPLES, contents, refusal, tacctl
from harness.shared import each_shared

SERVICE = "tac.v1.PartitionerService"
CLASSIFIER = EXAMPLES / "classifier.mlir"


def everything_from(model, folder, *flags, output="out.tflite"):
    folder.mkdir()
    outputs = ["-o", output, "--plan", "plan.json", "--problem", "problem.json", "--split", "split"]
    outputs += ["--signatures", "signatures.tflite", "--composites", "composites.tflite"]
    result = tacctl("partition", model, *outputs, *flags, cwd=folder)
    return contents(folder), result.stdout, result.stderr


@pytest.mark.parametrize("output", ["out.tflite", "out.mlir", "out.mlirbc"])
def test_a_model_above_the_message_limit_gives_the_same_bytes(output, server, rng, tmp_path):
    g = Model().main
    x = g.input([1, 1024])
    g.returns(
        g.binary(
            "ADD", *(g.op("ABS", [g.dense(x, g.constant(weights(rng, 800, 1024)))]) for _ in "ab")
        )
    )
    model = g.model.save(tmp_path / "model.tflite")
    assert model.stat().st_size > 4 << 20
    profile = write_profile(tmp_path / "chip", device("GPU", ["fully_connected", "add"]))
    flags = ["--profile", profile, "--memory", "GPU=4MB"]
    local = everything_from(model, tmp_path / "local", *flags, output=output)
    assert everything_from(model, tmp_path / "again", *flags, output=output) == local
    assert (
        everything_from(model, tmp_path / "remote", *flags, "--server", server, output=output)
        == local
    )


@each_shared("models/*.tflite")
def test_public_models_give_the_same_bytes(path, server, tmp_path):
    local = everything_from(path, tmp_path / "local", output="out.mlir")
    assert (
        everything_from(path, tmp_path / "remote", "--server", server, output="out.mlir") == local
    )


def test_requests_at_once_do_not_disturb_each_other(server):
    def run(*flags):
        return tacctl("partition", CLASSIFIER, "-o", "-", *flags).stdout

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: run("--server", server), range(16))) == {run()}


def test_the_environment_can_name_the_server(server):
    assert (
        tacctl("profiles", env=ENVIRONMENT | {"TAC_SERVER": server}).stdout
        == tacctl("profiles").stdout
    )
    refusal("profiles", status=3, env=ENVIRONMENT | {"TAC_SERVER": "127.0.0.1:1"})


@pytest.mark.parametrize(
    "flags",
    [["--devices", "TPU"], ["--profile", "x"], ["--pin", "stem=GPU", "--min-ops", "GPU=99"]],
)
def test_errors_read_the_same(flags, server):
    assert refusal("partition", CLASSIFIER, *flags, "--server", server) == refusal(
        "partition", CLASSIFIER, *flags
    )


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server, options=[("grpc.enable_http_proxy", 0)]) as opened:
        yield opened


@pytest.fixture
def partition(channel):
    """Calls the RPC with messages given as dictionaries."""
    pool = descriptor_pool.DescriptorPool(ProtoReflectionDescriptorDatabase(channel))
    method = pool.FindServiceByName(SERVICE).FindMethodByName("Partition")
    request, response = map(
        message_factory.GetMessageClass, (method.input_type, method.output_type)
    )
    call = channel.stream_stream(
        f"/{SERVICE}/Partition", request.SerializeToString, response.FromString
    )
    return lambda *messages: list(
        call(iter([request(**fields) for fields in messages]), timeout=60)
    )


def test_health(channel):
    for name in ("", SERVICE):
        answer = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(service=name)
        )
        assert answer.status == health_pb2.HealthCheckResponse.SERVING


def test_bad_requests_are_invalid_and_the_server_goes_on(partition, tmp_path):
    model = {"model_chunk": models.chain("TANH").save(tmp_path / "model.tflite").read_bytes()}
    job = {"job": {"artifacts": ["ARTIFACT_KIND_MODEL"]}}
    profile = write_profile(tmp_path / "chip.textproto")
    for messages, reason in [
        ([], "first message"),
        ([model], "first message"),
        ([job, job], "after the first"),
        ([job], "empty"),
        ([job, {"model_chunk": model["model_chunk"][:-40]}], "truncated"),
        ([job, {"model_chunk": b"func.func @f( {"}], "model:1:"),
        ([{"job": {"artifacts": [99]}}, model], "artifact kind number 99"),
        ([{"job": {"options": {"strategy": 9}}}, model], "strategy number 9"),
        ([{"job": {"options": {"profile_name": str(profile)}}}, model], "unknown profile"),
        (
            [{"job": {"options": {"profile": {"devices": [{"name": "../x"}]}}}}, model],
            "profile.devices[0]",
        ),
    ]:
        with pytest.raises(grpc.RpcError) as error:
            partition(*messages)
        assert error.value.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert reason in error.value.details()
    assert b"func_0_CPU_FLOAT" in b"".join(response.chunk for response in partition(job, model))


def test_a_taken_port_or_bad_address_is_an_error(server):
    for address, status in [(server, 3), ("127.0.0.1", 2), ("127.0.0.1:99999", 2)]:
        result = subprocess.run(
            [BIN / "tac-server", "--listen", address], capture_output=True, timeout=60
        )
        assert (result.returncode, result.stdout) == (status, b"")
