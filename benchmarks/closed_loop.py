"""Times half of the models in LiteRT on this machine, calibrates, and predicts the other half."""

import csv
import json
import random
import statistics
import time
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

from harness.programs import plan_of, problem_of, tacctl
from harness.running import sample
from optimizer_effects import with_weights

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
        # The interpreter has one thread, so its processor time leaves out other programs' turns.
        start = time.thread_time()
        interpreter.invoke()
        times.append(time.thread_time() - start)
    return 1e6 * statistics.median(times)


def measure(
    models: list[Path], seconds: float = SECONDS_PER_TURN, rounds: int = ROUNDS
) -> dict[Path, float]:
    """Takes turns, and keeps each model's best turn, so that a busy spell spoils nothing."""
    ready = {model: own for model in models if (own := ready_interpreter(model))}
    turns = [
        {model: median_us(own, seconds) for model, own in ready.items()} for _ in range(rounds)
    ]
    return {model: min(times[model] for times in turns) for model in ready}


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


def modern_rows(shared: Path, scratch: Path) -> list[list[str]]:
    """Calibrates to convolutional networks and one transformer, and predicts the other models."""
    packed = sorted((shared / "modern").glob("*.tflite.xz"))
    modern = [with_weights(path, scratch) for path in packed]
    public = [path for path in sorted((shared / "models").glob("*.tflite")) if is_large_cnn(path)]
    measured = measure(public)
    for model in modern:
        measured |= measure([model], seconds=0, rounds=2)
    timed = [m for m in measured if m in public or m.stem in ("resnet18", "minilm")]
    profile = scratch / "here.textproto"
    tacctl(
        "calibrate", write_table(measured, timed, scratch / "a.csv"), "--threads", 1, "-o", profile
    )
    table = []
    for model in (m for m in measured if m not in timed):
        plan = plan_of(model, "--profile", profile, "--devices", "CPU")
        # The interpreter ran the primary graph.
        us, predicted_us = measured[model], plan["graphs"][0]["predicted_us"]
        times = [f"{own / 1000:.1f} ms" for own in (us, predicted_us)]
        table.append([f"`{model.stem}`", *times, f"{predicted_us / us - 1:+.0%}"])
    return table


def is_large_cnn(model: Path) -> bool:
    ops = problem_of(model, "--devices", "CPU")["graphs"][0]["ops"]
    types = [op["type"] for op in ops]
    return types.count("conv_2d") >= 10 and "batch_matmul" not in types
