"""Checks real ONNX models from end to end, and prints a line for each check.

  files   convert loses nothing, onnx.checker accepts every output, and on the CPU the whole and the
          split model give the original's outputs.
  follow  The WebGPU provider's assignment report matches the plan, and the outputs are the CPU's.
  assign  With the runtime's optimizer off, the report has every planned node, but for transposes
          that a change of layout cancels.
  work    A network has the same work count in .onnx and in .tflite.

The plans are the search's, one that offloads all it can, and a random one.
"""

import argparse
import functools
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx

import onnx_runner
from catalog import MODELS, Model
from harness import with_onnx
from harness.devices import random_costs
from harness.programs import ROOT, tacctl
from harness.providers import GPU, agreement_of, mflop_of, session_for

LEAST_AGREEMENT = 0.98
MOST_WORK_ERROR = 0.02
MOST_ERROR = 0.01

Tensors = dict[str, np.ndarray]
# Whether a check passed, and what it found.
Findings = Iterator[tuple[bool, str]]


def inputs_for(model: Model, path: Path) -> Tensors:
    inputs = {}
    for given in onnx_runner.inputs_of(onnx_runner.load(path)):
        sizes = [
            own.dim_value or model.sizes[own.dim_param] for own in given.type.tensor_type.shape.dim
        ]
        inputs[given.name] = onnx_runner.sample_input(given, sizes)
        if given.name in model.values:
            inputs[given.name][...] = model.values[given.name]
    return inputs


def error_between(expected: Tensors, actual: Tensors) -> float:
    """Of the worst output: the norm of the difference, over that of the expected value."""
    return max(
        float(np.linalg.norm(actual[name] - wanted) / (np.linalg.norm(wanted) + 1e-9))
        if actual[name].shape == wanted.shape
        else np.inf
        for name, wanted in expected.items()
    )


def plans_for(model: Model, path: Path, folder: Path) -> Iterator[tuple[str, list[Any]]]:
    flags = [*GPU, *model.flags()]
    yield "best", flags
    yield "first-fit", [*flags, "--strategy", "first-fit"]
    yield "random", [*flags, *random_costs(path, "GPU", 1, folder / "costs.json", *flags)]


def check_files(model: Model, path: Path, folder: Path) -> Findings:
    def check(written: Path) -> None:
        onnx.checker.check_model(written)

    written = folder / "out.onnx"
    tacctl("convert", path, "-o", written)
    check(written)
    yield onnx.load(written) == onnx.load(path), "convert gives an equal message, with its weights"
    inputs = inputs_for(model, path)
    expected = with_onnx.run(path, inputs)
    for name, flags in plans_for(model, path, folder):
        tacctl("partition", path, *flags, "-o", written)
        tacctl("partition", path, *flags, "--split", folder / name)
        check(written)
        whole = error_between(expected, with_onnx.run(written, inputs))
        split = error_between(expected, with_onnx.run_split(folder / name, inputs))
        count = len(list(folder.glob(f"{name}/*.onnx")))
        yield (
            max(whole, split) < 1e-5,
            f"{name}: error {whole:.1g} whole, {split:.1g} in {count} files",
        )


def check_following(model: Model, path: Path, folder: Path) -> Findings:
    inputs = inputs_for(model, path)
    expected = with_onnx.run(path, inputs)

    def error_of(session: Any) -> float:
        return error_between(expected, dict(zip(expected, session.run(None, inputs), strict=True)))

    @functools.cache
    def stock_error() -> float:
        """Some models magnify rounding, also with no plan."""
        return error_of(session_for(path, {"providers": ["WebGpuExecutionProvider"]})[1])

    for name, flags in plans_for(model, path, folder):
        tacctl("partition", path, *flags, "-o", folder / "out.onnx")
        written, session = session_for(folder / "out.onnx")
        found = agreement_of(written, session)
        error = error_of(session)
        is_right = error <= MOST_ERROR or error <= 3 * stock_error()
        stock = f", and {stock_error():.1g} with no plan" if error > MOST_ERROR else ""
        yield (
            found.share() >= LEAST_AGREEMENT and not found.unplanned and is_right,
            f"{name}: {found}; error {error:.1g}{stock}",
        )


def check_assignment(model: Model, path: Path, folder: Path) -> Findings:
    for name, flags in plans_for(model, path, folder):
        tacctl("partition", path, *flags, "-o", folder / "out.onnx")
        found = agreement_of(*session_for(folder / "out.onnx", optimizes=False))
        yield (
            not found.left and not found.unplanned and set(found.removed) <= {"Transpose"},
            f"{name}: {found}",
        )


def check_work(model: Model, path: Path, folder: Path) -> Findings:
    if model.has_tflite:
        own = mflop_of(path, folder, *model.flags())
        other = mflop_of(path.with_suffix(".tflite"), folder)
        yield (
            abs(own / other - 1) <= MOST_WORK_ERROR,
            f"{own:.1f} MFLOP, and {other:.1f} in .tflite",
        )


CHECKS: dict[str, Callable[[Model, Path, Path], Findings]] = {
    "files": check_files,
    "follow": check_following,
    "assign": check_assignment,
    "work": check_work,
}


def obtain(model: Model, folder: Path) -> Path:
    if not model.fetch(folder).exists():
        exporter = Path(__file__).with_name("export.py")
        subprocess.run(
            [os.environ["TAC_EXPORT_PYTHON"], "-B", exporter, folder, model.name], check=True
        )
    return model.path(folder)


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--model", action="append", choices=MODELS, help="only these")
    parser.add_argument("--check", action="append", choices=CHECKS, help="only these")
    parser.add_argument(
        "--folder",
        type=Path,
        default=ROOT / "build" / "onnx_models",
        help="where the models are kept",
    )
    arguments = parser.parse_args()
    failures = 0
    for name in arguments.model or MODELS:
        path = obtain(MODELS[name], arguments.folder)
        for check in arguments.check or CHECKS:
            with tempfile.TemporaryDirectory() as folder:
                try:
                    findings = list(CHECKS[check](MODELS[name], path, Path(folder)))
                except Exception as error:
                    findings = [(False, str(error).strip()[:600])]
            for passes, line in findings:
                failures += not passes
                print(f"{'ok  ' if passes else 'FAIL'} {name} {check} {line}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
