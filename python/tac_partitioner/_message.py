"""Converts between proto3 JSON and dataclasses, with no need of the protobuf package."""

import dataclasses
import functools
import typing
from collections.abc import Callable
from typing import Any, TypeVar

Self = TypeVar("Self", bound="Message")


@dataclasses.dataclass(eq=False, repr=False)
class Message:
    """A field that tacctl left out has its default, which is None if the field is optional."""

    # All messages share these two, since generating them for each would slow the import.
    def __eq__(self, other: object) -> bool:
        return vars(self) == vars(other) if type(other) is type(self) else NotImplemented

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({fields})"

    @classmethod
    def from_dict(cls: type[Self], values: dict[str, Any]) -> Self:
        """Reads parsed JSON, and ignores the fields that a later release has added."""
        readers = _readers(cls)  # type: ignore[arg-type]  # A class is hashable.
        return cls(**{key: readers[key](value) for key, value in values.items() if key in readers})

    def to_dict(self) -> dict[str, Any]:
        """The message as tacctl's JSON has it."""
        return dataclasses.asdict(
            self, dict_factory=lambda items: {key: own for key, own in items if own is not None}
        )


@functools.cache
def _readers(message: type) -> dict[str, Callable[[Any], Any]]:
    return {name: _reader(hint) for name, hint in typing.get_type_hints(message).items()}


def _reader(hint: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is list:
        element = _reader(arguments[0])
        return lambda values: list(map(element, values))
    if origin is dict:
        element = _reader(arguments[1])
        return lambda values: {key: element(value) for key, value in values.items()}
    if origin is not None:
        return _reader(arguments[0])
    # JSON has a whole float as an integer, and 64-bit integers and infinities as strings.
    return hint.from_dict if issubclass(hint, Message) else hint  # type: ignore[no-any-return]
