"""Times half of the models in LiteRT on this machine, calibrates, and predicts the other half."""

import csv
import statistics
import time
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from harness.programs import plan_of, tacctl
from harness.running import sample

ROUNDS = 5
SECONDS_PER_TURN = 0.1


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


def median_us(interpreter: Interpreter) -> float:
    times: list[float] = []
    end = time.perf_counter() + SECONDS_PER_TURN
    while len(times) < 3 or time.perf_counter() < end:
        start = time.perf_counter()
        interpreter.invoke()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def measure(models: list[Path]) -> dict[Path, float]:
    """Takes turns, and keeps each model's best turn, so that a busy spell spoils nothing."""
    ready = {model: own for model in models if (own := ready_interpreter(model))}
    rounds = [{model: median_us(own) for model, own in ready.items()} for _ in range(ROUNDS)]
    return {model: min(times[model] for times in rounds) for model in ready}


def errors(measured: dict[Path, float], models: list[Path], profile: str | Path) -> list[float]:
    plans = [plan_of(model, "--profile", profile, "--devices", "CPU") for model in models]
    return [
        abs(plan["graphs"][0]["predicted_us"] / measured[model] - 1)
        for model, plan in zip(models, plans, strict=True)
    ]


def rows(models: list[Path], scratch: Path) -> list[list[str]]:
    measured = measure(models)
    halves = {"odd": list(measured)[::2], "even": list(measured)[1::2]}
    table, profile = scratch / "times.csv", scratch / "here.textproto"
    result = []
    for (name, timed), judged in zip(halves.items(), reversed(halves.values()), strict=True):
        with open(table, "w", newline="") as file:
            lines = [(model, "CPU", measured[model]) for model in timed]
            csv.writer(file).writerows([("model", "device", "latency_us"), *lines])
        tacctl("calibrate", table, "-o", profile)
        before, after = errors(measured, judged, "pixel4"), errors(measured, judged, profile)
        figures = np.median(before), np.median(after), np.quantile(after, 0.9)
        result.append([name, str(len(judged)), *(f"{figure:.0%}" for figure in figures)])
    return result
