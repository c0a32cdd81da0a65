"""What a runtime did with a model."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

Outcome = Literal["takes", "refuses", "fails", "wrong"]


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str = ""
    # Of the GPU accelerator, where it takes some operators and refuses others.
    offloaded_ops: int = 0


def share_that_differs(expected: np.ndarray, actual: np.ndarray) -> float:
    """Allows for rounding, and for quantized models being computed in float."""
    is_exact = expected.dtype.kind != "f" and (expected.itemsize > 2 or expected.dtype == bool)
    wanted, got = expected.astype(np.float64).ravel(), actual.astype(np.float64).ravel()
    is_defined = np.isfinite(wanted)
    if not is_defined.any():
        return 0
    wanted, got = wanted[is_defined], got[is_defined]
    allowed = 0.05 * np.abs(wanted).max() if expected.dtype.kind == "f" else 0 if is_exact else 4
    return float(np.mean(~(np.abs(wanted - got) <= allowed + 1e-5)))
