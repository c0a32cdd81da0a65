"""What a function takes as a model. No framework is imported to recognize its objects."""

import importlib.util
import os
import re
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from ._flags import path_argument
from .errors import InputError


class LiteRtTorchModel(Protocol):
    """What `litert_torch.convert` returns."""

    def export(self, path: str, /) -> object: ...


class JaxLowered(Protocol):
    def compiler_ir(self) -> object: ...

    def as_text(self) -> str: ...


class JaxExported(Protocol):
    def mlir_module(self) -> object: ...


class OnnxModel(Protocol):
    """An `onnx.ModelProto`."""

    @property
    def ir_version(self) -> int: ...

    def SerializeToString(self) -> bytes: ...


class WrittenModel(Protocol):
    """The result of `optimize`, `partition` or `tune`."""

    @property
    def path(self) -> Path | None: ...

    def to_bytes(self) -> bytes: ...


Model = (
    str
    | os.PathLike[str]
    | bytes
    | bytearray
    | memoryview
    | LiteRtTorchModel
    | JaxLowered
    | JaxExported
    | OnnxModel
    | WrittenModel
)

_HEAD_BYTES = 64
# The formats that a model is written back in, by its first bytes. Any other is MLIR.
_FORMATS = {
    "tflite": rb"(?s)....TFL3",
    "litertlm": rb"LITERTLM",
    "task": rb"(?s).{0,4}PK\x03\x04",
    "mlirbc": rb"ML\xefR",
    "onnx": rb"\x08",
}
# Bytecode names its producer after two numbers. JAX is built from an MLIR between releases.
_PORTABLE_ARTIFACT = rb"(?s)ML\xefR.{1,2}StableHLO"
_FOREIGN_BYTECODE = _PORTABLE_ARTIFACT + rb"|ML\xefR.{1,2}MLIR[\d.]*git"
_DESCRIPTORS = ("/dev/stdin", "/dev/fd/", "/proc/self/fd/")


class Source(NamedTuple):
    """A model as tacctl reads it: from a path, or else from bytes on standard input."""

    path: str | None
    data: bytes
    format: str


def source_of(model: Model) -> Source:
    if isinstance(model, str | os.PathLike):
        return _from_path(path_argument(model))
    if hasattr(model, "to_bytes") and isinstance(path := getattr(model, "path", None), Path):
        return _from_path(path_argument(path))
    data = _bytes_of(model)
    if re.match(_FOREIGN_BYTECODE, data):
        data = _through_jaxlib(data, "<stdin>") or data
    return Source(None, data, _format_of(data))


def _format_of(head: bytes) -> str:
    return next((name for name, start in _FORMATS.items() if re.match(start, head)), "mlir")


def _from_path(path: str) -> Source:
    try:
        with open(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
            # A pipe can be read only once, and the worker has other descriptors than this process.
            if stat.S_ISFIFO(os.fstat(file.fileno()).st_mode) or path.startswith(_DESCRIPTORS):
                return source_of(head + file.read())
            is_foreign = re.match(_FOREIGN_BYTECODE, head)
            if is_foreign and (text := _through_jaxlib(head + file.read(), path)):
                return source_of(text)
    except OSError:
        # tacctl says what is wrong, or takes the folder.
        head = b""
    return Source(path, b"", _format_of(head))


def _bytes_of(model: Any) -> bytes:
    def has(*names: str) -> bool:
        return all(hasattr(model, name) for name in names)

    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if has("to_bytes", "path"):
        return bytes(model.to_bytes())
    if has("SerializeToString", "ir_version"):
        return bytes(model.SerializeToString())
    if has("mlir_module"):
        return str(model.mlir_module()).encode()
    if has("compiler_ir", "as_text"):
        return str(model.as_text()).encode()
    if has("export") and any(own.__module__ == "litert_torch.model" for own in type(model).__mro__):
        with tempfile.TemporaryDirectory(prefix="tac-") as folder:
            model.export(path := os.path.join(folder, "model.tflite"))
            return Path(path).read_bytes()
    hint = ""
    if has("state_dict"):
        hint = ". Convert a PyTorch module first, with litert_torch.convert(module, inputs)"
    elif has("lower"):
        hint = ". Lower a JAX function first, with its method lower(*inputs)"
    raise TypeError(
        "a model is a path, bytes, a litert-torch model, a lowered or exported JAX function, or "
        f"an onnx.ModelProto, and not of the type {type(model).__name__}{hint}"
    )


def _through_jaxlib(bytecode: bytes, name: str) -> bytes | None:
    """The text, or None to leave the bytecode to tacctl, which reads it or says why it cannot."""
    if not importlib.util.find_spec("jaxlib"):
        return None
    printer = subprocess.run(
        [sys.executable, Path(__file__).with_name("_print_bytecode.py")],
        input=bytecode,
        capture_output=True,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
    )
    if printer.returncode == 0:
        return printer.stdout
    if re.match(_PORTABLE_ARTIFACT, bytecode):
        cause = printer.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise InputError(
            f"{name}: the installed jaxlib cannot read this portable artifact, which is damaged or "
            f"from a later release{cause and f' ({cause})'}"
        )
    return None
