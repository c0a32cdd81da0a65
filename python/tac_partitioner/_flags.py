"""Turns keyword arguments into tacctl's flags. tacctl checks their values."""

import numbers
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

# The values of each flag that is given. None stands for no value, as of `--optimize`.
Flags = dict[str, list[str | None]]

# Each restricts the plan in its own way.
MODEL_OUTPUTS = ("output", "split", "signatures", "composites")
OUTPUTS = (*MODEL_OUTPUTS, "plan", "problem", "report", "explanation", "dot", "overlay", "save")
INPUTS = ("constraints", "filter", "apply", "measurements")


def path_argument(path: Any) -> str:
    """A path that tacctl cannot take for a flag, standard input, a list or a file of arguments."""
    text = os.fsdecode(path)
    return f"./{text}" if text.startswith(("-", "@", "[", "+")) else text


def to_flags(function: str, options: Mapping[str, Any], known: type) -> Flags:
    """`known` is the TypedDict of the function's options."""
    flags: Flags = {}
    for name, value in options.items():
        if name not in known.__annotations__:
            raise _unknown(function, name, list(known.__annotations__))
        if value is not None and value is not False and (values := list(_values(name, value))):
            flags[name] = values
    return flags


def to_arguments(flags: Flags) -> Iterator[str]:
    for name, values in flags.items():
        flag = "--" + name.replace("_", "-")
        for value in values:
            # After `=`, a value is never a flag, but an empty one would take the next argument.
            yield from [flag] if value is None else [f"{flag}={value}"] if value else [flag, ""]


def _is_list(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str | bytes)


def _values(name: str, value: Any) -> Iterator[str | None]:
    if isinstance(value, Mapping):
        for key, own in value.items():
            yield from (f"{key}={text}" for text in _values(name, own))
    elif _is_list(value) and name == "input_shape" and not any(isinstance(v, str) for v in value):
        yield "x".join(map(str, value))
    elif _is_list(value):
        for own in value:
            yield from _values(name, own)
    elif isinstance(value, os.PathLike) and name in ("profile", "profiles"):
        # With a folder, it is never the name of a built-in profile.
        yield os.path.join(".", os.fsdecode(value))
    elif isinstance(value, str | os.PathLike):
        is_path = name in INPUTS or name in OUTPUTS
        yield path_argument(value) if is_path else os.fsdecode(value)
    elif isinstance(value, numbers.Real) and name not in INPUTS and name not in OUTPUTS:
        yield None if value is True else str(value)
    else:
        raise TypeError(f"{name} cannot be of the type {type(value).__name__}")


def _unknown(function: str, name: str, known: list[str]) -> TypeError:
    import difflib

    hint = "".join(
        f"; did you mean {near!r}?" for near in difflib.get_close_matches(name, known, 1)
    )
    return TypeError(f"{function}() got an unexpected keyword argument {name!r}{hint}")
