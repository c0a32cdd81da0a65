"""Times half of the models in LiteRT on this machine, calibrates, and predicts the other half."""

import csv
import json
import random
import statistics
import time
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from harness.programs import tacctl
from harness.running import sample

ROUNDS = 5
SECONDS_PER_TURN = 0.1
RANDOM_HALVES = 16


def ready_interpreter(model: Path) -> Interpreter | None:
    """None if the interpreter cannot run the model."""
    try:
        interpreter = Interpreter(str(model), num_threads=1)
        interpreter.allocate_tensors()
        for detail in interpreter.get_input_details():
            interpreter.set_tensor(detail["index"], sample(detail, np.random.default_rng(1), 1))
        interpreter.invoke()
    except (RuntimeError, ValueError):
        return None
    return interpreter


def median_us(interpreter: Interpreter, seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        interpreter.invoke()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def measure(models: list[Path], seconds: float = SECONDS_PER_TURN) -> dict[Path, float]:
    """Takes turns, and keeps each model's best turn, so that a busy spell spoils nothing."""
    ready = {model: own for model in models if (own := ready_interpreter(model))}
    rounds = [
        {model: median_us(own, seconds) for model, own in ready.items()} for _ in range(ROUNDS)
    ]
    return {model: min(times[model] for times in rounds) for model in ready}


def write_table(measured: dict[Path, float], models: list[Path], path: Path) -> Path:
    with open(path, "w", newline="") as file:
        lines = [(model, "CPU", measured[model]) for model in models]
        csv.writer(file).writerows([("model", "device", "latency_us"), *lines])
    return path


def errors(table: Path, profile: str | Path) -> list[float]:
    """Of one inference: the primary graph, and the bodies that it runs."""
    printed = tacctl("calibrate", table, "--profile", profile, "--predictions", "-").stdout
    return [abs(row["before_us"] / row["measured_us"] - 1) for row in json.loads(printed)]


def rows(models: list[Path], scratch: Path) -> list[list[str]]:
    measured, profile = measure(models), scratch / "here.textproto"

    def figures(timed: list[Path]) -> list[float]:
        judged = write_table(measured, [m for m in measured if m not in timed], scratch / "b.csv")
        tacctl("calibrate", write_table(measured, timed, scratch / "a.csv"), "-o", profile)
        before, after = errors(judged, "pixel4"), errors(judged, profile)
        return [statistics.median(before), statistics.median(after), float(np.quantile(after, 0.9))]

    names, rng = list(measured), random.Random(0)
    drawn = [figures(rng.sample(names, (len(names) + 1) // 2)) for _ in range(RANDOM_HALVES)]
    table = {
        "odd": figures(names[::2]),
        "even": figures(names[1::2]),
        f"mean of {RANDOM_HALVES} random halves": list(np.mean(drawn, axis=0)),
        "worst of those": max(drawn, key=lambda own: own[1]),
    }
    return [[name, *(f"{figure:.0%}" for figure in own)] for name, own in table.items()]
