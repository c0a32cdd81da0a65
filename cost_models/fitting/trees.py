"""Boosted trees that correct the linear cost of a GPU's kernels, as a `tac.v1.Correction`."""

import math
from typing import Any

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor

TREES, DEPTH, LEARNING_RATE = 40, 3, 0.25

# A row of `tacctl calibrate --predictions`.
Prediction = dict[str, Any]


def fit(kernels: list[Prediction]) -> Any:
    """To the log errors of timed kernels. A long one counts for more, as it does in a model."""
    model = GradientBoostingRegressor(
        n_estimators=TREES,
        max_depth=DEPTH,
        learning_rate=LEARNING_RATE,
        min_samples_leaf=15,
        init="zero",
        random_state=0,
    )
    return model.fit(
        [row["kernels"][0]["features"] for row in kernels],
        [math.log(row["measured_us"] / row["left_out_us"]) for row in kernels],
        sample_weight=[math.sqrt(row["measured_us"]) for row in kernels],
    )


def classes_of(kernels: list[Prediction]) -> list[str]:
    return sorted({row["kernels"][0]["kernel"] for row in kernels})


def correct_held_out(rows: list[Prediction], device: str) -> list[Prediction]:
    """The rows, with each of the device's corrected by trees that did not see its family."""
    rows = [dict(row) for row in rows]
    own = [row for row in rows if row["device"] == device]
    corrections: list[tuple[Prediction, float]] = []
    for family in sorted({row["family"] for row in own}):
        seen = [row for row in own if row["subject"] == "single ops" and row["family"] != family]
        model, classes = fit(seen), classes_of(seen)
        parts = [
            (row, kernel)
            for row in own
            if row["family"] == family
            for kernel in row["kernels"]
            if kernel["device"] == device and kernel["kernel"] in classes
        ]
        factors = np.exp(model.predict([kernel["features"] for _, kernel in parts]))
        for (row, kernel), factor in zip(parts, factors, strict=True):
            corrections.append((row, kernel["left_out_us"] * (float(factor) - 1)))
    for row, us in corrections:
        row["left_out_us"] += us
    return rows


def store(rows: list[Prediction], device: Any) -> None:
    """Gives a profile's device the trees of all its timed kernels."""
    kernels = [r for r in rows if (r["device"], r["subject"]) == (device.name, "single ops")]
    device.correction.kernels.extend(classes_of(kernels))
    for (estimator,) in fit(kernels).estimators_:
        fitted, tree, level = estimator.tree_, device.correction.trees.add(), [0]
        for _ in range(DEPTH):
            # An early leaf gets itself as both children, which keeps the tree complete.
            tree.features.extend(max(1, int(fitted.feature[node])) for node in level)
            tree.thresholds.extend(float(fitted.threshold[node]) for node in level)
            level = [
                node if side[node] < 0 else side[node]
                for node in level
                for side in (fitted.children_left, fitted.children_right)
            ]
        leaves = (math.exp(LEARNING_RATE * fitted.value[node].item()) for node in level)
        tree.factors.extend(round(factor, 4) for factor in leaves)
