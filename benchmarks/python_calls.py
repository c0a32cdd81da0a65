"""What the Python package adds to a job, for docs/python.md. Run it through scripts/benchmark.

All times are CPU time, which other work on the machine disturbs less than it does the clock.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Sequence
from pathlib import Path

import tac_partitioner as tac
from harness.python_package import workers

ROUNDS = 5
SECONDS_A_ROUND = 0.1


def import_ms() -> float:
    """In a new interpreter that has imported nothing else, with bytecode cached as by pip."""
    source = (
        "import time; start = time.process_time(); import tac_partitioner; "
        "print(time.process_time() - start)"
    )
    variables = os.environ | {"PYTHONPATH": str(Path(tac.__file__).parents[1])}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-S", "-X", f"pycache_prefix={cache}", "-c", source]
        times = [float(subprocess.check_output(command, env=variables)) for _ in range(12)]
    return 1e3 * statistics.median(times[1:])


def job_ms(programs: Path, model: Path) -> float:
    """The mean time of `runJob` in a warm C++ process, on bytes that are already in memory."""
    flags = ["--benchmark_format=json", "--benchmark_filter=^job_plan/"]
    command = [
        programs / "tac-benchmarks",
        *flags,
        f"--benchmark_min_time={SECONDS_A_ROUND}",
        model,
    ]
    (result,) = json.loads(subprocess.check_output([str(own) for own in command]))["benchmarks"]
    return float(result["cpu_time"])


def call_ms(model: Path) -> float:
    """The mean time of a warm call, in this process and in its worker together."""
    tac.partition(model)
    (worker,) = workers()

    def clock() -> float:
        # Linux numbers another process's CPU clock in this way.
        return time.process_time() + time.clock_gettime(~worker << 3 | 2)

    calls, start = 0, clock()
    while (spent := clock() - start) < SECONDS_A_ROUND:
        tac.partition(model)
        calls += 1
    return 1e3 * spent / calls


def rows(programs: Path, models: Sequence[Path]) -> list[list[str]]:
    """The job and the call take turns, and each keeps its best round."""
    measured = []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", tac.TacWarning)
        for model in models:
            rounds = [(job_ms(programs, model), call_ms(model)) for _ in range(ROUNDS)]
            job, call = map(min, zip(*rounds, strict=True))
            measured.append((call - job, job, model.stem))
    added = sorted(own[0] for own in measured)
    most, its_job, name = max(measured)
    return [
        ["`import tac_partitioner`", f"{import_ms():.0f} ms"],
        ["The job alone, median model", f"{statistics.median(own[1] for own in measured):.1f} ms"],
        ["A warm call adds, median model", f"{statistics.median(added):.2f} ms"],
        ["A warm call adds, at most", f"{most:.2f} ms, to the {its_job:.1f} ms of `{name}`"],
        ["Models on which it adds under 2 ms", f"{sum(ms < 2 for ms in added)} of {len(added)}"],
    ]
