"""tacctl's commands as functions."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import options
from ._flags import path_argument, to_flags
from ._job import Job, Progress
from .messages import Measurements
from .models import Model, source_of
from .results import Compared, Explained, Optimized, Partitioned, Ran, Tuned

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _job(command: str, models: tuple[Model, ...], given: Any, known: type) -> Job:
    flags = to_flags(command, given, known)
    return Job.here(command, [source_of(model) for model in models], flags)


def partition(model: Model, **flags: "Unpack[options.Partition]") -> Partitioned:
    """Places a model's ops on a chip's devices, and writes the files that are named.

    result = partition("model.tflite", profile="galaxy_s25", max_partitions={"GPU": 1})
    result.save("out.tflite", report="report.html")
    """
    return Partitioned._of(_job("partition", (model,), flags, options.Partition))


def optimize(model: Model, **flags: "Unpack[options.Optimize]") -> Optimized:
    """Simplifies and repairs a model, so that more of it fits a chip's accelerators.

    optimize("model.tflite", profile="galaxy_s25", devices="GPU", output="new.tflite")
    """
    return Optimized._of(_job("optimize", (model,), flags, options.Optimize))


def explain(model: Model, **flags: "Unpack[options.Explain]") -> Explained:
    """Tells why each op runs where it does, and what to fix.

    explain("model.tflite", op="softmax").rows()
    """
    return Explained._of(_job("explain", (model,), flags, options.Explain))


def compare(model: Model, *variants: Model, **flags: "Unpack[options.Compare]") -> Compared:
    """Plans a model, and any variants of it, for several chips.

    compare("float.tflite", "int8.tflite", profiles=["galaxy_s25", "pixel4"]).rows()
    """
    return Compared._of(_job("compare", (model, *variants), flags, options.Compare))


def run(model: Model, *, original: Model | None = None, **flags: "Unpack[options.Run]") -> Ran:
    """Runs a partitioned model or a split's folder in the real runtime, checks it and times it.

    Raises CheckError if the plan was not followed, or the outputs are not those of `original`.

    run("out.tflite", original="model.tflite").report.median_us
    """
    # A plan for MLIR or for a bundle runs as a .tflite file.
    if isinstance(model, Partitioned) and not model.path and model._job.models[0].format != "onnx":
        model = model.to_bytes("tflite")
    job = _job("run", (model,), flags, options.Run)
    return Ran._of(job._replace(original=None if original is None else source_of(original)))


def _to_standard_error(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def tune(
    model: Model,
    output: options.Path,
    *,
    progress: Progress | None = _to_standard_error,
    **flags: "Unpack[options.Tune]",
) -> Tuned:
    """Measures a model on a device, solves again, and writes it with the fastest plan.

    `progress` gets a line for each step. After an interruption, the same call resumes.

    tune("model.tflite", "out.tflite", adb=True, runtime="arm64-v8a", budget=300)
    """
    job = _job("tune", (model,), flags, options.Tune)
    saved = Path(flags.get("save") or Path(output).with_suffix(".measurements.json")).absolute()
    job.flags.update(output=[path_argument(output)], save=[str(saved)])
    outcome = job.run(progress)
    outcome.warn()
    if outcome.error:
        raise outcome.error

    kept = {"profile", *options.Planning.__annotations__}
    planning = {name: own for name, own in job.flags.items() if name in kept}
    repeat = Job.here("partition", job.models, planning | {"measurements": [str(saved)]})
    tuned = Tuned._of(repeat, known=outcome.warnings)
    repeat.flags["output"] = job.flags["output"]
    tuned.text, tuned.warnings = outcome.text, outcome.warnings
    tuned.measurements = Measurements.from_dict(json.loads(saved.read_bytes()))
    tuned.measurements_path = saved
    return tuned
