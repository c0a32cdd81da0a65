"""What a call raises and warns of. The messages are tacctl's."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .results import Result


class TacError(Exception):
    # What the command gave although it failed, as when only a gate did.
    result: Result | None = None


class InputError(TacError):
    """A bad model, profile or file, or a constraint that cannot be met. Exit status 1."""


class UsageError(TacError, ValueError):
    """A bad option. Exit status 2."""


class ServerError(TacError):
    """The server or the adb device was unreachable or failed. Exit status 3."""


class CheckError(TacError):
    """A gate failed, or a check of `run` or `verify`. Exit status 4."""


class WorkerError(TacError):
    """The worker process could not start, crashed or was killed. The next call starts another."""


class TacWarning(UserWarning):
    pass
