"""Decides which ops of a model run on the CPU, GPU, NPU or DSP, by their predicted cost.

    import tac_partitioner as tac

    result = tac.partition("model.tflite", profile="galaxy_s25")
    print(result)
    result.save("out.tflite", report="report.html")

Each function is a command of `tacctl`, and its keyword arguments are that command's flags.
"""

from ._commands import compare, explain, optimize, partition, run, tune
from ._installed import data_folder, library_folder, program_folder
from .errors import (
    CheckError,
    InputError,
    ServerError,
    TacError,
    TacWarning,
    UsageError,
    WorkerError,
)
from .messages import (
    Explanation,
    JobSummary,
    Measurements,
    Optimization,
    Plan,
    RunReport,
    SessionOptions,
)
from .models import Model
from .results import Compared, Explained, Optimized, Partitioned, Ran, Result, Tuned

__all__ = [
    "CheckError",
    "Compared",
    "Explained",
    "Explanation",
    "InputError",
    "JobSummary",
    "Measurements",
    "Model",
    "Optimization",
    "Optimized",
    "Partitioned",
    "Plan",
    "Ran",
    "Result",
    "RunReport",
    "ServerError",
    "SessionOptions",
    "TacError",
    "TacWarning",
    "Tuned",
    "UsageError",
    "WorkerError",
    "compare",
    "data_folder",
    "explain",
    "library_folder",
    "optimize",
    "partition",
    "program_folder",
    "run",
    "tune",
]
