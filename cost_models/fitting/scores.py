"""The errors of held-out predictions, and how often a measurement lies in its stated range."""

import math
from typing import Any

import numpy as np

from trees import Prediction


def errors_of(rows: list[Prediction]) -> list[float]:
    return [abs(row["left_out_us"] / row["measured_us"] - 1) for row in rows]


def median_error(rows: list[Prediction], device: str) -> float:
    """On whole models."""
    own = [row for row in rows if row["device"] == device and row["subject"] != "single ops"]
    return float(np.median(errors_of(own)))


def log_error(row: Prediction) -> float:
    return abs(math.log(row["left_out_us"] / row["measured_us"]))


def range_factor(rows: list[Prediction], subject: str) -> float:
    """From one device's rows, by the rules of calibration/fit.cc and error_range.cc."""

    def bound(errors: list[float]) -> float | None:
        return sorted(errors)[math.ceil(9 * len(errors) / 10) - 1] if len(errors) >= 10 else None

    own = [log_error(row) for row in rows if row["subject"] == subject]
    if not own:
        return 3
    every = [log_error(row) for row in rows]
    return math.exp(bound(own) or max(*own, bound(every) or 2 * max(every)))


def record(profile: Any, device: str, rows: list[Prediction]) -> None:
    """Replaces the errors that the profile states for a device."""
    rows = [row for row in rows if row["device"] == device]
    for accuracy in profile.accuracy:
        if accuracy.device == device:
            own = [row for row in rows if row["subject"] == accuracy.subject]
            median, p90 = np.quantile(errors_of(own), [0.5, 0.9])
            accuracy.median_error, accuracy.p90_error = round(median, 4), round(p90, 4)
            accuracy.range_factor = round(range_factor(rows, accuracy.subject), 3)


def ranges_of(rows: list[Prediction]) -> list[tuple[float, bool]]:
    """For each whole model: the factor that the other families' errors give it, and whether that
    holds its measurement."""
    results = []
    for device, family in sorted({(row["device"], row["family"]) for row in rows}):
        own = [row for row in rows if row["device"] == device and row["subject"] != "single ops"]
        others = [row for row in own if row["family"] != family]
        for row in own:
            if row["family"] == family:
                factor = range_factor(others, row["subject"])
                results.append((factor, log_error(row) <= math.log(factor)))
    return results


def print_table(held_out: dict[str, list[Prediction]]) -> None:
    print("| Profile | Device | Work | Count | Median | 90th percentile | Range |")
    for name, rows in held_out.items():
        for device, subject in sorted({(row["device"], row["subject"]) for row in rows}):
            on_device = [row for row in rows if row["device"] == device]
            own = [row for row in on_device if row["subject"] == subject]
            median, p90 = np.quantile(errors_of(own), [0.5, 0.9])
            print(
                f"| {name} | {device} | {subject} | {len(own)} | {median:.1%} | {p90:.1%} | "
                f"{range_factor(on_device, subject):.2f} |"
            )
        if npu := [row for row in rows if row["device"] == "NPU"]:
            median, p90 = np.quantile(errors_of(npu), [0.5, 0.9])
            print(f"| {name} | NPU | all but video | {len(npu)} | {median:.1%} | {p90:.1%} | |")
    for name, ranges in {
        **{name: ranges_of(rows) for name, rows in held_out.items()},
        "all": [own for rows in held_out.values() for own in ranges_of(rows)],
    }.items():
        factors, holds = zip(*ranges, strict=True)
        print(
            f"{name}: {np.mean(holds):.1%} of {len(holds)} models lie in their range, "
            f"whose median factor is {np.median(factors):.2f}"
        )


def print_held_back(held_back: dict[str, list[Prediction]], profiles: dict[str, Any]) -> None:
    """Networks that were in no fit, as the finished profiles predict them."""
    for name, rows in held_back.items():
        if not rows:
            continue
        factors = {(own.device, own.subject): own.range_factor for own in profiles[name].accuracy}
        inside = sum(
            log_error(row) <= math.log(factors.get((row["device"], row["subject"]), 3))
            for row in rows
        )
        errors = errors_of(rows)
        print(
            f"{name}, held back: median error {np.median(errors):.1%}, worst {max(errors):.1%}, "
            f"{inside} of {len(rows)} in their range"
        )
