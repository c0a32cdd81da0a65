"""The server's caches, with a real Redis."""

import itertools
import os
import signal
from pathlib import Path

import grpc
import pytest

from harness import models
from harness.builder import Model, weights
from harness.programs import tacctl
from harness.service import CLASSIFIER, JOB, Redis, Server, digest_of, failure, wait_until

MODEL = CLASSIFIER.read_bytes()
# Its result takes three chunks in Redis.
WIDE = models.two_layers(550).encode(), JOB | {"format": "MODEL_FORMAT_TFLITE"}
DAMAGED = 'cache_faults_total{cause="damaged"}'


def submission(model=MODEL):
    return {"submission": {"job": JOB, "model_digest": digest_of(model)}}


@pytest.fixture
def redis():
    with Redis() as started:
        yield started


def await_keys(redis, count):
    """A server answers first, and stores afterwards."""
    wait_until(lambda: len(redis("KEYS", "*")) == count)


def test_a_hit_uploads_nothing():
    with Server() as server:
        flags = ["partition", CLASSIFIER, "-o", "-"]
        outputs = {tacctl(*flags, "--server", server.address).stdout for _ in range(3)}
        assert outputs == {tacctl(*flags).stdout}
        assert server.metric("uploaded_bytes_total") == len(MODEL)
        assert server.metric("jobs_total") == 1


def test_the_unary_rpc_can_ask_by_digest():
    with Server() as server:
        error = failure(server.api.small, b"", model_digest=digest_of(MODEL))
        assert error.code() == grpc.StatusCode.NOT_FOUND
        computed = server.api.small()
        assert server.api.small(b"", model_digest=digest_of(MODEL)).files == computed.files


def test_a_name_matters_only_for_mlir(tmp_path):
    tflite = models.chain("TANH").save(tmp_path / "model.tflite").read_bytes()
    with Server() as server:
        for model, is_shared in (tflite, True), (MODEL, False):
            server.api.small(model, JOB)
            job = JOB | {"model_name": "other"}
            assert server.api.small(model, job).cached == is_shared


def test_a_false_digest_is_refused_and_poisons_nothing():
    other = MODEL.replace(b"stem", b"stew")
    with Server() as server:
        error = failure(server.api.partition, submission(MODEL), {"model_chunk": other})
        assert error.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert digest_of(other)["hash"] in error.details()
        assert not server.api.small(MODEL).cached
        assert (
            "digest is" in failure(server.api.small, other, model_digest=digest_of(MODEL)).details()
        )
        assert "64 lowercase" in failure(server.api.small, model_digest={"hash": "../x"}).details()


def test_equal_requests_in_flight_share_a_job_that_outlives_its_first_caller():
    with Server("--cache", "none") as server:
        with server.frozen_worker():
            first = server.api.start()
            server.await_metric("jobs_running", 1)
            others = [server.api.open(submission())[0] for _ in range(8)]
            server.await_metric("calls", 9)
            # A round trip on the same connection, so that all eight have begun to wait.
            server.api.small(MODEL + b" ")
            first.cancel()
            server.api.small(MODEL + b"  ")
        answers = {b"".join(response.chunk for response in call) for call in others}
        assert answers == {server.api.small().files[0].contents}
        assert server.metric('cache_hits_total{source="in_flight"}') == 8
        assert server.metric("jobs_total") == 4


def test_a_stalled_upload_holds_up_no_equal_request():
    with Server("--jobs", 1) as server:
        stalled, _ = server.api.open(submission(), {"model_chunk": MODEL[:10]})
        assert next(stalled).HasField("model_wanted")
        assert not server.api.small(timeout=20).cached


def test_the_embedded_cache_drops_what_was_used_longest_ago():
    with Server("--cache-size", "64KiB") as server:
        for spaces in range(40):
            assert not server.api.small(MODEL + b"\n" + b" " * spaces).cached
            assert server.api.small().cached == (spaces > 0)
        assert 0 < server.metric("cache_bytes") <= 64 << 10
        assert not server.api.small(MODEL + b"\n").cached


def test_a_damaged_embedded_entry_is_computed_again(tmp_path):
    with Server(env=os.environ | {"TMPDIR": str(tmp_path)}) as server:
        good = server.api.small()
        assert not list(tmp_path.iterdir())
        files = Path(f"/proc/{server.process.pid}/fd").iterdir()
        (entry,) = [file for file in files if file.resolve().parent == tmp_path]
        with entry.open("r+b") as file:
            file.seek(100)
            file.write(b"!")
        assert server.api.small() == good
        assert server.metric(DAMAGED) == 1


def test_replicas_share_results(redis):
    with Server("--cache", redis.url) as first, Server("--cache", redis.url) as second:
        computed = first.api.small(*WIDE)
        await_keys(redis, 3)
        found = second.api.small(b"", WIDE[1], model_digest=digest_of(WIDE[0]))
        assert found.cached and found.files[0].contents == computed.files[0].contents
        assert second.metric("jobs_total") == 0
        assert all(int(redis("TTL", key)[0]) > 600_000 for key in redis("KEYS", "*"))


def test_whatever_is_wrong_in_redis_the_answer_is_right(redis):
    with Server("--cache", redis.url, "--cache-size", 0) as server:
        server.api.small()
        await_keys(redis, 1)
        (stranger,) = redis("KEYS", "*")
        good = server.api.small(*WIDE)
        await_keys(redis, 4)
        first, middle, last = sorted(set(redis("KEYS", "*")) - {stranger})
        for damage in [
            [("SETRANGE", first, 0, "!")],
            [("SETRANGE", first, 70, "!")],
            [("SETRANGE", first, 75, "!!")],
            [("SETRANGE", middle, 5000, "!")],
            [("APPEND", last, "!")],
            [("SET", first, "x")],
            [("DEL", middle)],
            [("COPY", stranger, first, "REPLACE")],
            [("COPY", last, middle, "REPLACE")],
            [("DEL", first), ("LPUSH", first, "x")],
        ]:
            for command in damage:
                redis(*command)
            redis("CONFIG", "RESETSTAT")
            assert server.api.small(*WIDE) == good, damage
            wait_until(lambda: "cmdstat_set:calls=3," in "".join(redis("INFO", "commandstats")))
            assert server.api.small(*WIDE).cached, damage
        assert server.metric(DAMAGED) == 8


def test_a_redis_that_is_absent_hangs_or_is_full_only_costs_time():
    with Redis() as redis:
        redis.__exit__()
        with Server("--cache", redis.url, "--cache-size", 0) as server:
            good = server.api.small()
            redis.start()
            wait_until(lambda: server.api.small().cached)
            redis("FLUSHALL")
            redis("CONFIG", "SET", "maxmemory", 1)
            assert server.api.small().files == good.files
            wait_until(lambda: "SET was refused: OOM" in server.log_text())
            redis.process.send_signal(signal.SIGSTOP)
            assert server.api.small().files == good.files


def test_redis_with_a_password(tmp_path):
    (tmp_path / "right").write_text("s3cret\r\n")
    (tmp_path / "wrong").write_text("s3cret-not\n")
    with Redis("--requirepass", "s3cret") as redis:
        for file, is_cached in ("right", False), ("right", True), ("wrong", False):
            flags = ["--cache", f"{redis.url}/2", "--cache-password-file", tmp_path / file]
            with Server(*flags) as server:
                assert server.api.small().cached == is_cached
                assert "s3cret" not in server.log_text()


def test_a_job_shows_no_trace_of_earlier_ones(rng, tmp_path):
    """One worker has them all."""

    def dense(size):
        g = Model().main
        x = g.dense(g.input([1, size]), g.constant(weights(rng, size, size)))
        # Its rewrite loads another dialect.
        g.returns(g.binary("SUB", x, g.op("TANH", [x])) if size == 40 else x)
        return g.model.save(tmp_path / f"{size}.tflite")

    # Some are held in memory, and some on disk.
    paths = [dense(size) for size in (100, 90, 40, 16, 500, 480, 600, 590, 100)]
    with Server("--jobs", 1, "--cache", "none") as server:
        for form, path in itertools.product(("mlir", "mlirbc", "tflite"), paths):
            flags = ["partition", path, "--profile", "classic", "--format", form, "-o", "-"]
            served = tacctl(*flags, "--server", server.address, text=False).stdout
            assert served == tacctl(*flags, text=False).stdout
        assert server.metric("worker_starts_total") == 1


def test_an_upload_of_no_stated_size_moves_to_disk_whole():
    padded = b" " * 900_000 + MODEL + b"\n" * 900_000
    chunks = [{"model_chunk": padded[at : at + 500_000]} for at in range(0, len(padded), 500_000)]
    with Server() as server:
        for _ in range(2):
            answer = server.api.partition({"job": JOB}, *chunks)
            assert b"".join(m.chunk for m in answer) == server.api.small().files[0].contents
