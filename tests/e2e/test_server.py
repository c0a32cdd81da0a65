"""A real tac-server on loopback, through tacctl and through stubs that know only its reflection."""

import base64
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from harness import models
from harness.builder import Model, weights
from harness.profiles import device, write_profile
from harness.programs import BIN, ENVIRONMENT, EXAMPLES, ROOT, contents, refusal, tacctl
from harness.service import CLASSIFIER, JOB, SERVICE, Server, digest_of, failure, wait_until
from harness.shared import each_shared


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
    refusal("profiles", "--retries", "0", status=3, env=ENVIRONMENT | {"TAC_SERVER": "127.0.0.1:1"})


@pytest.mark.parametrize(
    "flags",
    [["--devices", "TPU"], ["--profile", "x"], ["--pin", "stem=GPU", "--min-ops", "GPU=99"]],
)
def test_errors_read_the_same(flags, server):
    assert refusal("partition", CLASSIFIER, *flags, "--server", server) == refusal(
        "partition", CLASSIFIER, *flags
    )


def test_health(api):
    for name in ("", SERVICE):
        answer = health_pb2_grpc.HealthStub(api.channel).Check(
            health_pb2.HealthCheckRequest(service=name)
        )
        assert answer.status == health_pb2.HealthCheckResponse.SERVING


def test_bad_requests_are_invalid_and_the_server_goes_on(api, tmp_path):
    partition = api.partition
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


def test_a_bare_job_gets_only_the_messages_of_the_first_release(api):
    responses = api.partition({"job": JOB}, {"model_chunk": CLASSIFIER.read_bytes()})
    assert [r.WhichOneof("part") for r in responses] == ["artifact", "chunk", "summary_chunk"]


def test_the_unary_rpc_takes_several_profiles_and_constraints(api):
    job = {
        "model_name": str(CLASSIFIER),
        "artifacts": ["ARTIFACT_KIND_MODEL"],
        "options": {"constraints": {"forbid": [{"device": "GPU", "name": "stem"}]}},
    }
    profiles = [{"name": "pixel3"}, {"profile": {"inherits": "galaxy_s24"}}]
    results = api.start(job=job, profiles=profiles).result().results
    for result, profile in zip(results, ["pixel3", "galaxy_s24"], strict=True):
        flags = ["-o", "-", "--profile", profile, "--forbid", "stem=GPU"]
        assert result.files[0].contents.decode() == tacctl("partition", CLASSIFIER, *flags).stdout
        assert result.summary.plan.predicted_us > 0


@pytest.mark.skipif(not shutil.which("grpcurl"), reason="grpcurl is not installed")
def test_grpcurl_can_partition_and_shows_diagnostics(server):
    def grpcurl(model):
        request = json.dumps({"job": JOB, "model": base64.b64encode(model).decode()})
        command = ["grpcurl", "-plaintext", "-d", "@", server, f"{SERVICE}/PartitionSmall"]
        return subprocess.run(command, input=request, capture_output=True, text=True, timeout=60)

    answer = json.loads(grpcurl(CLASSIFIER.read_bytes()).stdout)
    assert b"tac.device" in base64.b64decode(answer["results"][0]["files"][0]["contents"])
    assert '"line": 3' in grpcurl(b"\n\nnonsense").stderr


def test_errors_carry_their_place(api):
    def diagnostic(*arguments, **fields):
        return api.diagnostic(failure(api.small, *arguments, **fields))

    found = diagnostic(b"func.func @f() {\n  return %x : i1\n}", {"model_name": "a:1.mlir"})
    assert (found.file, found.line, found.column) == ("a:1.mlir", 2, 10)
    assert found.message.startswith("use of undeclared")
    found = diagnostic(b"\0\0\0\0TFL3", {"model_name": "m.tflite"})
    assert (found.file, found.line) == ("m.tflite", 0)
    found = diagnostic(profiles=[{"name": "pixel4"}, {"profile": {"devices": [{"name": "-"}]}}])
    assert (found.file, found.field, found.profile_index) == ("", "profile.devices[0]", 1)


@pytest.mark.parametrize("letter", ["a", "%", "\x01", "語"])
def test_a_long_error_fits_in_the_trailers(letter, running_server):
    api = running_server.connect(("grpc.absolute_max_metadata_size", 8192))
    for job in {"model_name": letter * 9000}, {"model_name": letter * 300}:
        error = failure(api.small, f'"{"語" * 900}"() : () -> () )'.encode(), job)
        assert error.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert api.diagnostic(error).message


def test_a_field_that_the_server_does_not_know_is_refused(api):
    newer = api.message("Job").FromString(b"\xf8\x7f\x01")
    error = failure(api.partition, {"submission": {"job": newer}})
    assert error.code() == grpc.StatusCode.UNIMPLEMENTED


def test_another_version_is_refused_before_the_upload(api, server):
    call, _ = api.open({"submission": {"job": JOB, "server_version": "0.0.1"}})
    assert failure(next, call).code() == grpc.StatusCode.FAILED_PRECONDITION
    flags = ["--server", server, "--server-version", "0.0.1", "--retries", "0"]
    assert "not 0.0.1" in refusal("partition", CLASSIFIER, *flags, status=3)


def test_calls_are_logged_and_counted():
    model, name = CLASSIFIER.read_bytes(), 'a"\n{b}'
    with Server() as server:
        call = server.api.start(job={"model_name": name}, metadata=[("x-request-id", "build-7")])
        assert dict(call.trailing_metadata())["x-request-id"] == "build-7"
        made_up = dict(failure(server.api.small, b"?").trailing_metadata())["x-request-id"]
        lines = {line.get("request_id"): line for line in server.log()}
        expected = {"code": "OK", "digest": digest_of(model)["hash"], "model": 'a"\\x0A{b}'}
        assert lines["build-7"].items() >= expected.items()
        assert lines[made_up]["code"] == "INVALID_ARGUMENT"
        assert server.metric('requests_total{code="OK",method="PartitionSmall"}') == 1
        assert server.metric("request_duration_seconds_count") == 2
        assert server.metric("uploaded_bytes_total") == len(model) + 1


def test_a_log_that_nobody_reads_stops_no_call():
    with Server(stderr=subprocess.PIPE) as server:
        for _ in range(600):
            server.api.small(job=JOB | {"model_name": "x" * 200})


def test_sigterm_lets_calls_finish_and_takes_no_more():
    with Server() as server:
        with server.frozen_worker():
            call = server.api.start()
            server.await_metric("jobs_running", 1)
            server.process.terminate()
            wait_until(lambda: "draining" in server.log_text())
            flags = ["--server", server.address, "--retries", "0"]
            wait_until(lambda: tacctl("profiles", *flags, status=None).returncode == 3)
        assert b"tac.device" in call.result().results[0].files[0].contents


def test_draining_has_an_end():
    with Server("--drain-time", "0.2") as server, server.frozen_worker():
        call = server.api.start()
        server.await_metric("jobs_running", 1)
        server.process.terminate()
        assert server.process.wait(timeout=30) == 0
        assert failure(call.result).code() == grpc.StatusCode.UNAVAILABLE


def test_the_python_example(server, tmp_path):
    protos = (ROOT / "proto").glob("tac/v1/*.proto")
    generate = [
        "-m",
        "grpc_tools.protoc",
        f"-I{ROOT}/proto",
        "--python_out=.",
        "--grpc_python_out=.",
    ]
    subprocess.run([sys.executable, *generate, *protos], cwd=tmp_path, check=True)
    model = models.chain("TANH", "ABS", shape=(1, 77)).save(tmp_path / "model.tflite")
    tacctl("partition", model, "-o", tmp_path / "local.tflite")
    for is_repeat in False, True:
        printed = subprocess.check_output(
            [sys.executable, EXAMPLES / "partition_remotely.py", server, model, "remote.tflite"],
            cwd=tmp_path,
            env=ENVIRONMENT | {"PYTHONPATH": "."},
        )
        assert (b"(cached)" in printed) == is_repeat
        assert (tmp_path / "remote.tflite").read_bytes() == (tmp_path / "local.tflite").read_bytes()
