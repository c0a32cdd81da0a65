"""One command of tacctl with its models, which can be run again for other outputs."""

import contextlib
import os
import re
import sys
import tempfile
import warnings
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from . import errors
from ._flags import INPUTS, Flags, to_arguments
from ._worker import Setting, pool
from .models import Source

_ERRORS = {2: errors.UsageError, 3: errors.ServerError, 4: errors.CheckError}
_WARNING, _ERROR = "tacctl: warning: ", "tacctl: error: "
_PROFILE = b"TAC_PROFILE"

Progress = Callable[[str], object]


class Outcome(NamedTuple):
    # What the command prints with and without `--json`.
    json: str
    text: str
    warnings: list[str]
    error: errors.TacError | None

    def warn(self, known: Collection[str] = ()) -> None:
        """Issues the warnings that the caller has not had yet."""
        for warning in self.warnings:
            if warning not in known:
                warn(warning)


class Job(NamedTuple):
    command: str
    models: Sequence[Source]
    flags: Flags
    # What else decided the result: the working directory, $TAC_PROFILE, and the input files.
    folder: str | None
    profile: bytes
    stamps: dict[str, tuple[int, ...]]
    # For `--original`.
    original: Source | None = None

    @staticmethod
    def here(command: str, models: Sequence[Source], flags: Flags) -> "Job":
        try:
            folder = os.getcwd()
        except FileNotFoundError:
            folder = None
        profile = os.environb.get(_PROFILE, b"")
        inputs = [model.path for model in models]
        inputs += [path for name in INPUTS for path in flags.get(name, ())]
        inputs += flags.get("profile", [os.fsdecode(profile)])
        paths = (os.path.join(folder or "", path) for path in inputs if path)
        stamps = {path: stamp for path in paths if (stamp := _stamp(path))}
        return Job(command, models, flags, folder, profile, stamps)

    def again(self, flags: Flags) -> "Job":
        """The same job with other flags, whose paths are absolute or those of the first."""
        for path, stamp in self.stamps.items():
            if _stamp(path) != stamp:
                raise errors.InputError(
                    f"{path!r} has changed or gone since {self.command}() read it"
                )
        return self._replace(flags=flags)

    def run(self, progress: Progress | None = None) -> Outcome:
        warned: list[str] = []
        message: list[str] = []

        def on_line(line: str) -> None:
            if line.startswith(_WARNING):
                warned.append(line.removeprefix(_WARNING))
            elif message or line.startswith(_ERROR):
                message.append(line.removeprefix(_ERROR))
            elif progress:
                progress(line)

        with contextlib.ExitStack() as stack:
            scratch = None
            # A command that runs models has temporary files, which it leaves if it is stopped.
            if self.command in ("run", "tune") or "verify" in self.flags or self._spills():
                scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="tac-"))
            arguments, given = self._arguments(scratch)
            worker = stack.enter_context(pool.worker(self._setting(scratch)))
            status, output = worker.run(arguments, given, on_line)
        error = _ERRORS.get(status, errors.InputError)("\n".join(message)) if status else None
        json, text = self._json_and_text(output)
        if scratch:
            # The temporary folder is no part of a model's name. A table keeps its columns.
            json = json.replace(f"{scratch}/", "")
            text = re.sub(rf"{re.escape(scratch)}/(\S+)", lambda m: m[1].ljust(len(m[0])), text)
        return Outcome(json, text, warned, error)

    def _spills(self) -> bool:
        """Standard input can hold only one model."""
        return sum(model.path is None for model in self._all_models()) > 1

    def _all_models(self) -> list[Source]:
        return [*self.models, self.original] if self.original else list(self.models)

    def _arguments(self, scratch: str | None) -> tuple[list[str], bytes]:
        """The command line, and its standard input."""
        paths, given = [], b""
        for index, model in enumerate(self._all_models()):
            if model.path is not None:
                paths.append(model.path)
            elif not (scratch and self._spills()):
                paths.append("-")
                given = model.data
            else:
                paths.append(os.path.join(scratch, f"model_{index}.{model.format}"))
                with open(paths[-1], "wb") as file:
                    file.write(model.data)
        flags = dict(self.flags)
        if self.original:
            flags["original"] = [paths.pop()]
        if self.command != "tune":
            flags["json"] = [None]
        arguments = [self.command, *paths, *to_arguments(flags)]
        if any("\0" in argument for argument in arguments):
            raise errors.UsageError("an argument holds a null character")
        return arguments, given

    def _setting(self, scratch: str | None) -> Setting:
        environment = os.environb.copy()
        environment[_PROFILE] = self.profile
        environment.setdefault(b"TAC_PYTHON", os.fsencode(sys.executable))
        if scratch:
            environment[b"TMPDIR"] = os.fsencode(scratch)
        if self.folder:
            with contextlib.suppress(OSError):
                return Setting(self.folder, os.stat(self.folder).st_ino, environment)
        return Setting(None, os.stat(".").st_ino, environment)

    def _json_and_text(self, output: str) -> tuple[str, str]:
        """The JSON is one line. Only `compare` prints it last."""
        if self.command == "tune":
            return "", output
        if self.command == "compare":
            cut = output.rfind("\n", 0, -1) + 1
            return output[cut:], output[:cut]
        cut = output.find("\n") + 1
        return output[:cut], output[cut:]


def _stamp(path: str) -> tuple[int, ...] | None:
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


def warn(message: str) -> None:
    """Points at the nearest caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, errors.TacWarning, stacklevel=level)
