"""TLS, tokens, and what the server refuses to start with."""

import subprocess

import grpc
import pytest

from harness.programs import BIN, ENVIRONMENT, tacctl
from harness.service import CLASSIFIER, JOB, Redis, Server, digest_of, failure


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    """An authority, a server and two clients that it has signed, a stranger, and tokens."""
    folder = tmp_path_factory.mktemp("keys")
    signed = "-CA ca.pem -CAkey ca.key -addext basicConstraints=CA:FALSE"
    for name, more in [
        ("ca", ""),
        ("stranger", ""),
        ("server", f"{signed} -addext subjectAltName=IP:127.0.0.1,DNS:farm.test"),
        ("client", signed),
        ("colleague", signed),
    ]:
        command = f"""openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2
            -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"""
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (folder / "tokens").write_text("# old, then new\ns3cret-1\ns3cret-2\n")
    (folder / "token").write_text("s3cret-2\r\n")
    (folder / "empty").write_text("")
    return folder


TLS = ["--tls-cert", "server.pem", "--tls-key", "server.key"]


def partition(server, keys, flags, status=0, **environment):
    flags = ["--server", server.address, "--retries", 0, *flags.split()]
    options = {"cwd": keys, "env": ENVIRONMENT | environment, "status": status}
    return tacctl("partition", CLASSIFIER, "-o", "-", *flags, **options)


def test_tls_with_tokens(keys):
    with Server(*TLS, "--token-file", "tokens", cwd=keys) as server:
        assert "token is needed" in partition(server, keys, "--tls-ca ca.pem", 3).stderr
        wrong = partition(server, keys, "--tls-ca ca.pem", 3, TAC_TOKEN="s3cret-3").stderr
        assert "not accepted" in wrong and "s3cret" not in wrong
        for untrusted in (
            "",
            "--tls",
            "--tls-ca stranger.pem",
            "--tls-ca ca.pem --tls-server-name x",
        ):
            partition(server, keys, f"--token-file token {untrusted}", 3)
        assert server.metric("uploaded_bytes_total") == 0

        local = tacctl("partition", CLASSIFIER, "-o", "-").stdout
        assert partition(server, keys, "--tls-ca ca.pem", TAC_TOKEN="s3cret-1").stdout == local
        flags = "--tls-ca ca.pem --tls-server-name farm.test --token-file token"
        assert partition(server, keys, flags).stdout == local
        assert "s3cret" not in server.log_text()


def test_mutual_tls(keys):
    with Server(*TLS, "--tls-client-ca", "ca.pem", cwd=keys) as server:
        for certificate in "", "--tls-cert stranger.pem --tls-key stranger.key":
            partition(server, keys, f"--tls-ca ca.pem {certificate}", 3)
        assert server.metric("request_duration_seconds_count") == 0
        partition(server, keys, "--tls-ca ca.pem --tls-cert client.pem --tls-key client.key")


@pytest.mark.parametrize("header", [None, "Bearer ", "Bearer s3cret", "s3cret-1", "Bearer # old"])
def test_each_rpc_refuses_a_bad_token_before_any_message(header, keys):
    metadata = [] if header is None else [("authorization", header.strip())]
    with Server("--token-file", keys / "tokens") as server:
        api = server.api
        for name in api.methods:
            # Those that take a model get no message at all.
            messages = [] if name.startswith("Partition") else [{}, None]
            call, _ = api.open(*messages, metadata=metadata, method=name)
            assert failure(next, call).code() == grpc.StatusCode.UNAUTHENTICATED
        assert api.small(job=JOB, metadata=[("authorization", "bearer s3cret-1")]).files


def test_a_request_cannot_name_a_file(api, tmp_path):
    secret = tmp_path / "chip.textproto"
    secret.write_text('devices { name: "CPU" kernels { fixed_us: 1 } }')
    tacctl("partition", CLASSIFIER, "--profile", secret)
    for choice in {"name": str(secret)}, {"profile": {"inherits": str(secret)}}:
        assert failure(api.small, profiles=[choice]).code() == grpc.StatusCode.INVALID_ARGUMENT
    assert "empty" in failure(api.small, b"", {"model_name": str(CLASSIFIER)}).details()


@pytest.mark.parametrize(
    ("flags", "status", "reason"),
    [
        # A bad cache is found after a bad address, and keeps these from ever listening.
        ("--cache x --listen 0.0.0.0:0", 2, "--insecure"),
        ("--cache x --listen [::]:0 --token-file tokens", 2, "--insecure"),
        (f"--cache x --listen 0.0.0.0:0 {' '.join(TLS)}", 2, "--insecure"),
        ("--cache x --metrics 0.0.0.0:0", 2, "--public-metrics"),
        ("--cache x --listen 0.0.0.0:0 --insecure", 2, "--cache must"),
        (f"--cache x --listen 0.0.0.0:0 {' '.join(TLS)} --token-file tokens", 2, "--cache must"),
        ("--token-file empty", 2, "no token"),
        (f"{' '.join(TLS)} --tls-client-ca empty", 2, "PEM"),
        ("--tls-client-ca ca.pem", 2, "requires"),
        ("--cache redis://:s3cret@127.0.0.1", 2, "--cache-password-file"),
        ("--stall-time nan", 2, "expected seconds"),
        ("--listen 127.0.0.1:0 --tls-cert server.pem --tls-key client.key", 3, "does not fit"),
        ("--listen 127.0.0.1:0 --tls-cert server.key --tls-key server.key", 3, "no certificate"),
        (f"--listen 127.0.0.1:0 {' '.join(TLS)} --tls-client-ca ca.key", 3, "no certificate"),
    ],
)
def test_unsafe_or_bad_settings_are_refused(flags, status, reason, keys):
    command = [BIN / "tac-server", *flags.split()]
    result = subprocess.run(command, cwd=keys, capture_output=True, text=True, timeout=60)
    assert (result.returncode, result.stdout) == (status, "")
    assert reason in result.stderr and "s3cret" not in result.stderr


def bearer(number):
    return {"metadata": [("authorization", f"Bearer s3cret-{number}")]}


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_result_belongs_to_its_token_unless_the_cache_is_shared(is_shared, keys):
    by_digest = {"model": b"", "model_digest": digest_of(CLASSIFIER.read_bytes())}
    with Redis() as redis:
        flags = ["--token-file", keys / "tokens", "--cache", redis.url]
        flags += ["--share-cache"] * is_shared
        # The second server can know the result only from Redis.
        for is_second in False, True:
            with Server(*flags) as server:
                assert server.api.small(**bearer(1)).cached == is_second
                assert server.api.small(**by_digest, **bearer(1)).cached
                other = server.api.start(**by_digest, **bearer(2))
                assert other.code().name == ("OK" if is_shared else "NOT_FOUND")


def test_a_job_in_flight_is_not_shared_with_another_token(keys):
    with Server("--token-file", keys / "tokens") as server:
        with server.frozen_worker():
            first = server.api.start(**bearer(1))
            server.await_metric("jobs_running", 1)
            digest = digest_of(CLASSIFIER.read_bytes())
            error = failure(server.api.small, b"", model_digest=digest, timeout=5, **bearer(2))
            assert error.code() == grpc.StatusCode.NOT_FOUND
        assert first.result().results


def test_a_result_belongs_to_its_client_certificate(keys):
    with Server(*TLS, "--tls-client-ca", "ca.pem", cwd=keys) as server:
        for name, jobs in ("client", 1), ("client", 1), ("colleague", 2):
            partition(server, keys, f"--tls-ca ca.pem --tls-cert {name}.pem --tls-key {name}.key")
            assert server.metric("jobs_total") == jobs
