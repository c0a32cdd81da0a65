"""Every field of a .tflite file as plain data, with indices into shared lists resolved."""

import hashlib
import zipfile

import numpy as np

from harness.builder import load


def plain(value):
    """Tables become dictionaries. An empty list or table is the same as a missing one."""
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list):
        return [plain(element) for element in value] or None
    if hasattr(value, "__dict__"):
        fields = {name: plain(field) for name, field in vars(value).items()}
        return {name: field for name, field in fields.items() if field} or None
    return value


def fields_of(path):
    raw, model = path.read_bytes(), load(path)

    def digest(buffer):
        data = b"" if buffer.data is None else bytes(buffer.data)
        data = raw[buffer.offset : buffer.offset + buffer.size] if buffer.offset > 1 else data
        return hashlib.sha256(data).hexdigest() if data else None

    buffers = [digest(buffer) for buffer in model.buffers]
    for code in model.operatorCodes or []:
        code.builtinCode = max(code.builtinCode, code.deprecatedBuiltinCode)
        code.deprecatedBuiltinCode = 0
    for graph in model.subgraphs:
        for tensor in graph.tensors or []:
            tensor.buffer = buffers[tensor.buffer]
        for op in graph.operators or []:
            op.opcodeIndex = model.operatorCodes[op.opcodeIndex]
            if op.largeCustomOptionsOffset > 1:
                start = op.largeCustomOptionsOffset
                op.largeCustomOptionsOffset = raw[start : start + op.largeCustomOptionsSize]
    for entry in model.metadata or []:
        entry.buffer = buffers[entry.buffer]
    if model.metadataBuffer is not None:
        model.metadataBuffer = [buffers[index] for index in model.metadataBuffer]
    model.operatorCodes = sorted({repr(plain(code)) for code in model.operatorCodes or []})
    model.buffers = sorted(set(buffers) - {None})

    fields = plain(model)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            fields["zip"] = {name: archive.read(name) for name in archive.namelist()}
    return fields


def differences(want, got, place="model"):
    if isinstance(want, dict) and isinstance(got, dict):
        pairs = [
            (f".{key}", want.get(key), got.get(key)) for key in sorted(want.keys() | got.keys())
        ]
    elif isinstance(want, list) and isinstance(got, list) and len(want) == len(got):
        pairs = [(f"[{i}]", a, b) for i, (a, b) in enumerate(zip(want, got, strict=True))]
    else:
        return [] if repr(want) == repr(got) else [f"{place}: {want!r:.80} became {got!r:.80}"]
    return [line for step, a, b in pairs if a != b for line in differences(a, b, place + step)]


def assert_same_fields(original, copy):
    assert differences(fields_of(original), fields_of(copy))[:5] == []
