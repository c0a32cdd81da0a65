"""What the functions return."""

import abc
import functools
import html
import json
import os
import tempfile
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from . import options
from ._flags import MODEL_OUTPUTS, OUTPUTS, Flags, to_flags
from ._job import Job, Outcome, warn
from ._message import Message
from .errors import InputError, UsageError
from .messages import (
    Explanation,
    JobSummary,
    Measurements,
    Optimization,
    Plan,
    RunReport,
    SessionOptions,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

Row = dict[str, Any]
Self = TypeVar("Self", bound="Result")
Held = TypeVar("Held")

# The flags that a job loses when it runs again.
_ONCE = {"output", *options.Files.__annotations__, *options.Gates.__annotations__}


def _present(value: Held | None) -> Held:
    assert value is not None
    return value


class Result(abc.ABC):
    """`print` gives tacctl's text, and a notebook shows the report or else that text."""

    def __init__(self, job: Job, outcome: Outcome) -> None:
        self._job = job
        # What tacctl prints with and without --json.
        self.json = outcome.json
        self.text = outcome.text
        self.warnings = outcome.warnings

    @classmethod
    def _of(cls: type[Self], job: Job, known: Collection[str] = ()) -> Self:
        outcome = job.run()
        outcome.warn(known)
        if not outcome.error:
            return cls(job, outcome)
        if outcome.json.startswith(("{", "[")):
            outcome.error.result = cls(job, outcome)
        raise outcome.error

    @abc.abstractmethod
    def rows(self) -> list[Row]:
        """Flat dictionaries, as for `pandas.DataFrame(result.rows())`."""

    def __str__(self) -> str:
        return self.text.rstrip("\n")

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.text)}</pre>"


class _Saves(Result):
    """Writes files by running its job again, since equal jobs give equal bytes."""

    def _file(self, flag: str) -> Path | None:
        given = self._job.flags.get(flag)
        return Path(self._job.folder or "", _present(given[-1])) if given else None

    def _again(self, files: Flags) -> Job:
        kept = {name: own for name, own in self._job.flags.items() if name not in _ONCE}
        for name in files.keys() & OUTPUTS:
            files[name] = [str(Path(_present(path)).absolute()) for path in files[name]]
        return self._job.again(kept | files)

    def _write(self, files: Flags) -> Outcome:
        outcome = self._again(files).run()
        if outcome.error:
            raise outcome.error
        return outcome


class _Model(_Saves):
    def __init__(self, job: Job, outcome: Outcome) -> None:
        super().__init__(job, outcome)
        self.summary = JobSummary.from_dict(json.loads(self.json))

    @property
    def path(self) -> Path | None:
        """The model that the call wrote, if it was given `output`."""
        return self._file("output")

    def to_bytes(self, format: str | None = None) -> bytes:
        """The model in a format such as "tflite" or "mlir"; by default, the one that it came in."""
        source = self._job.models[0]
        if source.path and self.summary.external_files:
            raise InputError(
                f"{source.path!r} has weights in {self.summary.external_files[0]!r}, which bytes "
                "cannot hold. Write the result to a file first, with output= or save()"
            )
        with tempfile.TemporaryDirectory(prefix="tac-") as folder:
            path = Path(folder, "partitioned")
            outcome = self._write({"output": [str(path)], "format": [format or source.format]})
            outcome.warn(self.warnings)
            return path.read_bytes()


class _Reports(_Saves):
    _report: str | None = None

    def report_html(self) -> str:
        """The page that `report=` writes."""
        if self._report is None:
            with tempfile.TemporaryDirectory(prefix="tac-") as folder:
                # The plan depends on the kinds of model that are written.
                files: Flags = {
                    name: [os.path.join(folder, name, path.name)]
                    for name in MODEL_OUTPUTS
                    if (path := self._file(name))
                }
                files |= {name: own for name, own in self._job.flags.items() if name == "format"}
                page = Path(folder, "report.html")
                self._write(files | {"report": [str(page)]})
                self._report = page.read_text(encoding="utf-8")
        return self._report

    def _repr_html_(self) -> str:
        try:
            page = self.report_html()
        except InputError:
            return super()._repr_html_()
        return (
            f'<iframe srcdoc="{html.escape(page)}" sandbox="allow-scripts" title="Report" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )


class Partitioned(_Model, _Reports):
    def __init__(self, job: Job, outcome: Outcome) -> None:
        super().__init__(job, outcome)
        self.plan: Plan = _present(self.summary.plan)

    def save(
        self, output: options.Path | None = None, **files: "Unpack[options.Files]"
    ) -> "Partitioned":
        """Writes the model and any other files. The result has the advice on what was written."""
        job = self._again(_files_to_save({"output": output, **files}, options.Partition))
        saved = Partitioned._of(job, known=self.warnings)
        if _placement(saved.plan) != _placement(self.plan):
            warn("these files need another plan than the first; save() returns it")
        return saved

    @functools.cached_property
    def session_options(self) -> SessionOptions | None:
        """How to open the written .onnx model so that it follows the plan. None for others."""
        if self.summary.session_options or self._job.models[0].format != "onnx":
            return self.summary.session_options
        outcome = self._write({"output": [os.devnull], "format": ["onnx"]})
        return JobSummary.from_dict(json.loads(outcome.json)).session_options

    def rows(self) -> list[Row]:
        """One for each partition."""
        return _partition_rows(self.plan)


class Optimized(_Model):
    def __init__(self, job: Job, outcome: Outcome) -> None:
        super().__init__(job, outcome)
        self.optimization: Optimization = _present(self.summary.optimization)

    def save(self, output: options.Path, **flags: "Unpack[options.ModelFile]") -> "Optimized":
        job = self._again(_files_to_save({"output": output, **flags}, options.Optimize))
        return Optimized._of(job, known=self.warnings)

    def rows(self) -> list[Row]:
        """One for each kind of change."""
        return [change.to_dict() for change in self.optimization.changes]


class Explained(_Reports):
    def __init__(self, job: Job, outcome: Outcome) -> None:
        super().__init__(job, outcome)
        self.explanation = Explanation.from_dict(json.loads(self.json))
        self.plan: Plan = _present(self.explanation.plan)

    def save(self, **views: "Unpack[options.Views]") -> None:
        self._write(_files_to_save(dict(views), options.Views)).warn(self.warnings)

    def rows(self) -> list[Row]:
        """One for each op, with its cost on each device, or None where it cannot run."""
        names = ("index", "name", "type", "shape", "device", "partition", "cost_us", "reason")
        return [
            {"graph": graph.name}
            | {name: getattr(op, name) for name in names}
            | {f"{choice.device}_us": choice.cost_us for choice in op.choices}
            for graph in self.explanation.graphs
            for op in graph.ops
        ]


class Compared(Result):
    @dataclass
    class Entry(Message):
        """A model on a chip. One that failed has only its names and its `error`."""

        profile: str = ""
        model: str = ""
        predicted_us: float | None = None
        predicted_low_us: float | None = None
        predicted_high_us: float | None = None
        estimated_us: float | None = None
        optimal: bool | None = None
        baselines_us: dict[str, float] = field(default_factory=dict)
        stock_device: str | None = None
        peak_memory_bytes: float | None = None
        partitions: int | None = None
        ops: int | None = None
        offloaded_ops: int | None = None
        devices: list[str] = field(default_factory=list)
        assumptions: list[str] = field(default_factory=list)
        error: str | None = None

    def __init__(self, job: Job, outcome: Outcome) -> None:
        super().__init__(job, outcome)
        self.entries = [Compared.Entry.from_dict(row) for row in json.loads(self.json)]

    def rows(self) -> list[Row]:
        """One for each entry, with a column such as `stock_us` for each baseline."""
        rows = [entry.to_dict() for entry in self.entries]
        for row in rows:
            row |= {f"{name}_us": us for name, us in row.pop("baselines_us").items()}
            row |= {
                "devices": ",".join(row["devices"]),
                "assumptions": "\n".join(row["assumptions"]),
            }
        return rows


class Ran(Result):
    def __init__(self, job: Job, outcome: Outcome) -> None:
        # Nothing is run again, so the models' bytes need not be kept.
        super().__init__(job._replace(models=(), original=None), outcome)
        self.report = RunReport.from_dict(json.loads(self.json))

    def rows(self) -> list[Row]:
        """One for each partition, with its predicted and its measured time."""
        return [partition.to_dict() for partition in self.report.partitions]


class Tuned(Partitioned):
    """The plan that was fastest, as `partition` gives it from the measurements."""

    measurements: Measurements
    measurements_path: Path


def _files_to_save(given: dict[str, Any], known: type) -> Flags:
    flags = to_flags("save", given, known)
    if others := flags.keys() - _ONCE:
        raise TypeError(f"save() takes only files, and not {min(others)!r}")
    if not flags.keys() & OUTPUTS:
        raise UsageError("save() was given no file to write")
    return flags


def _placement(plan: Plan) -> list[list[tuple[str, int]]]:
    """Each graph's devices and numbers of ops. Ops may be numbered anew for an output."""
    return [[(own.device, len(own.ops)) for own in graph.partitions] for graph in plan.graphs]


def _partition_rows(plan: Plan) -> list[Row]:
    return [
        {
            "graph": graph.name,
            "function": partition.function,
            "device": partition.device,
            "inference_type": partition.inference_type,
            "ops": len(partition.ops),
            "predicted_us": partition.predicted_us,
        }
        for graph in plan.graphs
        for partition in graph.partitions
    ]
