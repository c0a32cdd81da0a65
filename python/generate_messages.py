"""Prints tac_partitioner/messages.py: a dataclass for each message that tacctl gives as JSON."""

import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from google.protobuf import descriptor_pb2

PROTOS = Path(__file__).resolve().parents[1] / "proto"
ROOTS = ["JobSummary", "Explanation", "RunReport", "Measurements"]
PACKAGE = ".tac.v1."
WIDTH = 100

HEADER = '''"""The messages of tac.v1 that results hold. Times are microseconds.

Generated from proto/ by python/generate_messages.py. Do not edit.
"""

from __future__ import annotations

from dataclasses import dataclass, field

from ._message import Message'''

Field = descriptor_pb2.FieldDescriptorProto
# An enum's value is its name, as in JSON.
SCALARS = {
    "bool": ("False", [Field.TYPE_BOOL]),
    "float": ("0.0", [Field.TYPE_DOUBLE, Field.TYPE_FLOAT]),
    "int": ("0", [Field.TYPE_INT32, Field.TYPE_INT64, Field.TYPE_UINT32, Field.TYPE_UINT64]),
    "str": ('""', [Field.TYPE_STRING, Field.TYPE_ENUM]),
}

# The numbers by which a comment's path goes through a descriptor.
FILE_MESSAGES, MESSAGE_FIELDS, MESSAGE_MESSAGES = 4, 2, 3
Place = tuple[int, ...]


def read_protos() -> Any:
    names = [path.relative_to(PROTOS) for path in sorted(PROTOS.glob("tac/v1/*.proto"))]
    with tempfile.NamedTemporaryFile() as file:
        command = ["protoc", "--include_source_info", "-o", file.name]
        subprocess.run([*command, *names], cwd=PROTOS, check=True)
        return descriptor_pb2.FileDescriptorSet.FromString(file.read()).file


def messages_used_by(message: Any) -> Iterator[str]:
    for field in message.field:
        if field.type == Field.TYPE_MESSAGE:
            yield field.type_name.removeprefix(PACKAGE).split(".")[0]
    for nested in message.nested_type:
        yield from messages_used_by(nested)


def declaration(field: Any) -> str:
    if field.type == Field.TYPE_MESSAGE:
        kind, default = field.type_name.removeprefix(PACKAGE), "None"
    else:
        ((kind, default),) = [(k, d) for k, (d, types) in SCALARS.items() if field.type in types]
    if field.label == Field.LABEL_REPEATED:
        return f"{field.name}: list[{kind}] = field(default_factory=list)"
    if field.type == Field.TYPE_MESSAGE or field.HasField("oneof_index"):
        return f"{field.name}: {kind} | None = None"
    return f"{field.name}: {kind} = {default}"


def wrapped(comment: str, width: int) -> list[str]:
    return textwrap.wrap(" ".join(comment.split()), width)


def class_lines(message: Any, place: Place, comments: dict[Place, str], width: int) -> list[str]:
    if message.options.map_entry:
        raise NotImplementedError(f"{message.name} is a map, which Message cannot read")
    width -= 4
    # Without a docstring, each import would compute one.
    lines = wrapped(comments.get(place) or f"The message {message.name}.", width - 6)
    text = lines[0] if len(lines) == 1 else "\n".join([*lines, ""])
    body = [*f'"""{text}"""'.splitlines(), ""]
    for index, nested in enumerate(message.nested_type):
        body += [*class_lines(nested, (*place, MESSAGE_MESSAGES, index), comments, width), ""]
    for index, field in enumerate(message.field):
        comment = comments.get((*place, MESSAGE_FIELDS, index), "")
        body += [*(f"# {line}" for line in wrapped(comment, width - 2)), declaration(field)]
    indented = textwrap.indent("\n".join(body), "    ").splitlines()
    return ["@dataclass(eq=False, repr=False)", f"class {message.name}(Message):", *indented]


def generate() -> str:
    classes, uses = {}, {}
    for file in read_protos():
        comments = {tuple(at.path): at.leading_comments for at in file.source_code_info.location}
        for index, message in enumerate(file.message_type):
            classes[message.name] = (message, (FILE_MESSAGES, index), comments)
            uses[message.name] = list(messages_used_by(message))
    wanted = list(ROOTS)
    for name in wanted:
        wanted += [used for used in dict.fromkeys(uses[name]) if used not in wanted]
    texts = ["\n".join(class_lines(*classes[name], WIDTH)) for name in sorted(wanted)]
    return "\n\n\n".join([HEADER, *texts])


if __name__ == "__main__":
    print(generate())
