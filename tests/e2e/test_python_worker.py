"""The Python package's worker, through interruptions, crashes, threads, forks and moves."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import tac_partitioner as tac
from harness import models
from harness.programs import EXAMPLES, plan_of
from harness.python_package import in_scratch, is_running, output_of, start_script, workers  # noqa: F401
from harness.service import wait_until

pytestmark = pytest.mark.usefixtures("in_scratch")
CLASSIFIER = EXAMPLES / "classifier.mlir"


@pytest.fixture
def pipe():
    """A job that has this as its constraints stays in progress while the test holds it open."""
    os.mkfifo("pipe")
    return Path("pipe")


@pytest.fixture
def stuck_run():
    """A script whose run waits in its runner, with the ids of the worker and the runner."""
    tac.partition(models.chain("TANH").save(Path("chain.tflite")), output="out.tflite")
    for folder in ("runtime", "temporary"):
        os.mkdir(folder)
    Path("runtime/libLiteRt.so").touch()
    Path("runtime/tac-runner").write_text("#!/bin/sh\necho $$ >id; mv id started; exec sleep 600\n")
    Path("runtime/tac-runner").chmod(0o755)
    source = """
        try:
            tac.run("out.tflite", runtime="runtime")
        except KeyboardInterrupt:
            print(os.listdir("temporary"), tac.partition("out.tflite").plan.profile)
        """
    with start_script(source, TMPDIR=os.path.abspath("temporary")) as script:
        wait_until(Path("started").exists)
        yield script, [*workers(script.pid), int(Path("started").read_text())]


def test_one_worker_serves_many_calls_and_survives_errors():
    tac.partition(CLASSIFIER)
    (worker,) = workers()
    with pytest.raises(tac.InputError):
        tac.partition(b"ML\xefR damaged")
    tac.explain(CLASSIFIER.read_bytes()).report_html()
    assert workers() == [worker]


@pytest.mark.parametrize("function", [tac.partition, tac.optimize, tac.explain])
def test_no_option_outlasts_its_call(function):
    plain = function(CLASSIFIER).json
    view = {"report": "out"} if function is tac.explain else {"output": "out", "format": "mlir"}
    assert function(CLASSIFIER, profile="pixel3", devices=["CPU"], **view).json != plain
    os.remove("out")
    assert function(CLASSIFIER).json == plain
    with pytest.raises(tac.UsageError):
        function(CLASSIFIER, devices="CPU", retries="many", **view)
    assert function(CLASSIFIER).json == plain and os.listdir() == []


def test_ctrl_c_stops_a_job_which_writes_nothing(pipe):
    source = """
        try:
            tac.partition(sys.argv[1], constraints="pipe", plan="plan.json")
        except KeyboardInterrupt:
            print(tac.partition(sys.argv[1]).plan.profile)
        """
    script = start_script(source, CLASSIFIER)
    with pipe.open("w"):
        (worker,) = workers(script.pid)
        script.send_signal(signal.SIGINT)
        assert output_of(script) == "pixel4\n"
    assert not is_running(worker) and os.listdir() == ["pipe"]


def test_ctrl_c_stops_the_runner_and_removes_its_files(stuck_run):
    script, processes = stuck_run
    assert os.listdir("temporary")
    script.send_signal(signal.SIGINT)
    assert output_of(script) == "[] pixel4\n"
    wait_until(lambda: not any(map(is_running, processes)))


def test_no_work_outlives_a_killed_python(stuck_run):
    script, processes = stuck_run
    assert len(processes) == 2 and all(map(is_running, processes))
    script.kill()
    wait_until(lambda: not any(map(is_running, processes)))


@pytest.mark.parametrize(("number", "name"), [(signal.SIGABRT, "Aborted"), (9, "Killed")])
def test_a_crash_is_an_exception_and_the_next_call_works(pipe, number, name):
    with ThreadPoolExecutor() as threads:
        call = threads.submit(tac.partition, CLASSIFIER, constraints=pipe)
        with pipe.open("w"), pytest.raises(tac.WorkerError, match=name):
            os.kill(*workers(), number)
            call.result()
    assert tac.partition(CLASSIFIER).plan.to_dict() == plan_of(CLASSIFIER)


def test_a_worker_that_died_while_idle_is_replaced():
    first = tac.partition(CLASSIFIER)
    (worker,) = workers()
    os.kill(worker, signal.SIGKILL)
    os.waitid(os.P_PID, worker, os.WEXITED | os.WNOWAIT)
    assert tac.partition(CLASSIFIER).plan == first.plan


def test_a_program_that_cannot_start_is_named(monkeypatch):
    monkeypatch.setenv("TAC_BIN_DIR", "nowhere")
    with pytest.raises(tac.WorkerError, match="cannot start nowhere/tacctl"):
        tac.partition(CLASSIFIER)


def test_threads_neither_wait_for_each_other_nor_mix_up_their_calls(pipe):
    chains = [models.chain(*["TANH"] * n).save(Path("m")).read_bytes() for n in range(1, 25)]
    with ThreadPoolExecutor(4) as threads:
        waiting = threads.submit(tac.partition, CLASSIFIER, constraints=pipe)
        with pipe.open("w"):
            results = list(threads.map(tac.explain, chains))
        assert waiting.result().plan.optimal
    assert [len(result.rows()) for result in results] == list(range(1, 25))


def test_a_forked_child_has_workers_of_its_own():
    source = """
        import multiprocessing
        first = tac.partition(sys.argv[1])
        children = lambda: open(f"/proc/self/task/{os.getpid()}/children", "rb", 0)
        with children() as file:
            before = file.read()
        if os.fork() == 0:
            sys.exit(tac.partition(sys.argv[1]).plan != first.plan)
        assert os.wait()[1] == 0
        with multiprocessing.get_context("fork").Pool(2) as pool:
            results = pool.map(tac.partition, sys.argv[1:] * 4)
        assert all(result.to_bytes() == first.to_bytes() for result in results)
        with children() as file:
            assert file.read() == before
        print(before.decode())
        """
    os.mkdir("temporary")
    worker = int(output_of(start_script(source, CLASSIFIER, TMPDIR=os.path.abspath("temporary"))))
    assert not is_running(worker) and os.listdir("temporary") == []


def test_each_call_has_the_folder_and_the_variables_of_its_time(monkeypatch):
    results = []
    for count, profile in ((1, "pixel3"), (2, "galaxy_s24")):
        os.mkdir(profile)
        monkeypatch.chdir(profile)
        monkeypatch.setenv("TAC_PROFILE", profile)
        results.append(tac.partition(models.chain(*["TANH"] * count).save(Path("m.tflite"))))
        assert (results[-1].plan.profile, results[-1].rows()[0]["ops"]) == (profile, count)
    saved = results[0].save("first.tflite")
    assert saved.plan == results[0].plan and Path("first.tflite").exists()
    assert len(workers()) == 1


def test_the_working_directory_may_be_removed_or_replaced(tmp_path):
    for _ in range(2):
        (tmp_path / "folder").mkdir()
        os.chdir(tmp_path / "folder")
        result = tac.partition(CLASSIFIER, plan="plan.json")
        assert os.listdir() == ["plan.json"]
        shutil.rmtree(tmp_path / "folder")
    assert tac.partition(CLASSIFIER).plan == result.plan
    assert result.save(tmp_path / "out.mlir").path.exists()
