"""The two messages of proto/bazel/worker.proto, each after its length."""

import os
from collections.abc import Sequence
from typing import NamedTuple

# A field's tag is its number and its wire type.
_ARGUMENTS, _EXIT_CODE, _OUTPUT = 1 << 3 | 2, 1 << 3, 2 << 3 | 2


class Response(NamedTuple):
    exit_status: int
    output: str


def _with_length(data: bytes) -> bytes:
    length, prefix = len(data), bytearray()
    while length > 0x7F:
        prefix.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*prefix, length]) + data


def _read_number(data: bytearray, position: int) -> tuple[int, int]:
    """A varint and the position after it, which is beyond the data if that ends too soon."""
    number = shift = 0
    while position < len(data):
        number |= (data[position] & 0x7F) << shift
        if data[position] < 0x80:
            break
        position, shift = position + 1, shift + 7
    return number, position + 1


def encode_request(arguments: Sequence[str]) -> bytes:
    fields = (bytes([_ARGUMENTS]) + _with_length(os.fsencode(own)) for own in arguments)
    return _with_length(b"".join(fields))


def decode_response(data: bytearray) -> Response | None:
    """None until all of it has arrived."""
    length, position = _read_number(data, 0)
    if position + length > len(data):
        return None
    exit_status, output = 0, ""
    while position < len(data):
        tag = data[position]
        number, position = _read_number(data, position + 1)
        if tag == _EXIT_CODE:
            exit_status = number
        elif tag == _OUTPUT:
            output = data[position : position + number].decode()
            position += number
    return Response(exit_status, output)
