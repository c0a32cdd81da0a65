"""An input is read rightly, or refused with what it is and what to do."""

import bz2
import gzip
import io
import json
import lzma
import re
import resource
import struct
import subprocess
import tarfile
import zipfile

import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from flatbuffers import flexbuffers

from harness import models
from harness.builder import Model, load, serialize, table, weights
from harness.fields import assert_same_fields
from harness.programs import BIN, EXAMPLES, ROOT, offloaded, plan_of, refusal, tacctl
from harness.shared import SHARED, each_shared, needs_shared

TFLITE = serialize(models.chain("TANH").table)


def zip_of(*names):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(name), TFLITE)
    return data.getvalue()


def tar_of(name):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        archive.addfile(tarfile.TarInfo(name))
    return data.getvalue()


def field(number, data):
    """A short length-delimited field of a protocol buffer."""
    return bytes([number << 3 | 2, len(data)]) + data


NODE = field(1, b"input") + field(2, b"Placeholder")
HEADER = json.dumps({"w": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}).encode()
OTHER_FORMATS = {
    "PyTorch archive": zip_of("model/data.pkl", "model/version"),
    "Keras model": zip_of("config.json", "model.weights.h5"),
    "zip archive; unzip": zip_of("notes.txt"),
    "tar archive": tar_of("model.tflite"),
    "gzip": gzip.compress(TFLITE, mtime=0),
    "xz": lzma.compress(TFLITE),
    "bzip2": bz2.compress(TFLITE),
    "SavedModel": b"\x08\x01" + field(2, field(2, field(1, NODE))),
    "GraphDef": field(1, NODE) + field(4, b"\x08\x01"),
    "ExecuTorch": b"\x20\0\0\0ET12eh00" + bytes(64),
    "HDF5": b"\x89HDF\r\n\x1a\n" + bytes(64),
    "safetensors": struct.pack("<Q", len(HEADER)) + HEADER + bytes(4),
    "GGUF": b"GGUF\3\0\0\0" + bytes(64),
    "Git LFS": b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n",
}


@pytest.mark.parametrize("name", OTHER_FORMATS)
def test_another_format_is_named_from_its_content(name, tmp_path):
    (tmp_path / "model.tflite").write_bytes(OTHER_FORMATS[name])
    assert re.search(
        f"model.tflite: this .*{name}", refusal("partition", tmp_path / "model.tflite")
    )


@needs_shared
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("jax_block.jaxexport", "jax.export.deserialize"),
        ("jax_block.plain.mlirbc", "from another tool ('MLIR23.0.0git')"),
        ("jax_block.portable.mlirbc", "portable artifact"),
        ("torch_cnn.mlirbc", "'stablehlo.convolution' in an encoding of its own"),
        ("damaged/negative_dimension.mlirbc", "invalid tensor dimension size"),
    ],
)
def test_files_from_the_field_are_refused_with_their_cause(name, message):
    error = refusal("convert", SHARED / "field_cases" / name, "-o", "-")
    assert name in error and message in error


def bytecode_of(source):
    arguments = ("convert", "-", "-o", "-", "--format", "mlirbc")
    return tacctl(*arguments, input=source.encode(), text=False).stdout


def test_tfl_bytecode_is_read_only_by_the_definitions_that_wrote_it(tmp_path):
    own = bytecode_of((EXAMPLES / "keyword_spotter.mlir").read_text())
    path = tmp_path / "model.mlirbc"
    path.write_bytes(re.sub(rb"MLIR[\d.]+", b"MLIR22.1.0", own, count=1))
    assert plan_of(path) == plan_of(EXAMPLES / "keyword_spotter.mlir")
    path.write_bytes(re.sub(rb"MLIR[\d.]+", b"MLIR22.0.0git", own, count=1))
    assert re.search("attributes of 'tfl.*print the module as text", refusal("partition", path))
    opt = subprocess.run([BIN / "tac-opt", path], capture_output=True, text=True)
    assert opt.returncode == 1 and "from another tool" in opt.stderr


def varint(number):
    """Of a signed number that takes two bytes in bytecode."""
    return struct.pack("<H", ((number << 1) ^ (number >> 63)) << 2 | 2)


@pytest.mark.parametrize(
    ("value", "size", "message"),
    [
        ("1.0", -1000, "invalid tensor dimension size"),
        (list(range(100)) * 10, 8000, "data does not fit its type"),
    ],
    ids=["negative size", "too little data"],
)
def test_invalid_types_and_constants_in_bytecode_are_refused(value, size, message, tmp_path):
    kind = "tensor<1000xf32>" if value == "1.0" else "tensor<1000xi8>"
    own = bytecode_of(
        f"func.func @main() -> {kind} {{ %c = arith.constant dense<{value}> : {kind}\n"
        f"return %c : {kind} }}"
    )
    assert own.count(varint(1000)) == 1
    (tmp_path / "bad.mlirbc").write_bytes(own.replace(varint(1000), varint(size)))
    error = small_refusal("convert", tmp_path / "bad.mlirbc", "-o", tmp_path / "out.tflite")
    assert "bad.mlirbc: the bytecode is corrupt" in error and message in error


def test_an_invalid_type_that_only_a_constant_holds_is_refused(tmp_path):
    own = bytecode_of("func.func @main() attributes {a = dense<2> : tensor<1000xi8>} { return }")
    assert own.count(varint(1000)) == 1
    (tmp_path / "bad.mlirbc").write_bytes(own.replace(varint(1000), varint(-1000)))
    error = small_refusal("convert", tmp_path / "bad.mlirbc", "-o", tmp_path / "out.mlir")
    assert "bad.mlirbc: the bytecode is corrupt" in error and "invalid tensor dimension" in error


def test_an_error_at_a_location_in_another_file_also_names_the_input():
    source = 'func.func @main() { %0 = "tf.Const"() : () -> tensor<f32> } loc("train.py":7:1)'
    error = refusal("convert", "-", "-o", "-", input=source)
    assert "<stdin>: train.py:7:1: 'func.func' has a region that ends in no terminator" in error


def small_refusal(*arguments):
    """If the command writes after all, it cannot fill the disk."""
    limit = (1 << 24, 1 << 24)
    return refusal(*arguments, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit))


def test_splats_are_limited_in_total(tmp_path):
    kind = "tensor<32768x65536xf32>"
    constants = "".join(f"%c{i} = arith.constant dense<{i}.0> : {kind}\n" for i in range(3))
    kinds = ", ".join([kind] * 3)
    source = f"func.func @main() -> ({kinds}) {{ {constants} return %c0, %c1, %c2 : {kinds} }}"
    (tmp_path / "m.mlir").write_text(source)
    error = small_refusal("convert", tmp_path / "m.mlir", "-o", tmp_path / "out.tflite")
    assert "over the limit of 16 GiB" in error


def test_text_that_would_repeat_an_attribute_without_end_is_refused(tmp_path):
    aliases = "".join(f"#a{i + 1} = [#a{i}, #a{i}]\n" for i in range(22))
    source = (
        f'#a0 = "{"x" * 10_000}"\n{aliases}func.func @main() attributes {{a = #a22}} {{return}}'
    )
    (tmp_path / "m.mlir").write_text(source)
    error = small_refusal("convert", tmp_path / "m.mlir", "-o", tmp_path / "out.mlir")
    assert "write .mlirbc instead" in error
    tacctl("convert", tmp_path / "m.mlir", "-o", tmp_path / "out.mlirbc")


def test_the_schema_has_every_table_and_field_of_litert():
    source = (ROOT / "formats" / "tflite" / "wire.fbs").read_text()
    ours = {
        name: [field.replace("_", "").lower() for field in re.findall(r"(\w+):", fields)]
        for name, fields in re.findall(r"table (\w+) \{(.*?)\}", source, re.DOTALL)
    }
    theirs = [
        name[:-1] for name in vars(schema) if name.endswith("T") and name[:-1] in vars(schema)
    ]
    assert len(theirs) > 150
    for name in theirs:
        fields = [field.lower() for field in vars(table(name))]
        # A union's tag is a field of its own there, and retired fields are left out.
        wanted = [f for f in fields if f.removesuffix("type") not in set(fields) - {f}]
        assert [field for field in ours[name] if field in wanted] == wanted, name


def through_each_format(path):
    copy = path.with_name("copy.tflite")
    for between in ("m.tflite", "m.mlir", "m.mlirbc"):
        tacctl("convert", path, "-o", path.with_name(between))
        tacctl("convert", path.with_name(between), "-o", copy)
        yield copy


@each_shared("field_cases/fc_quant_spec.tflite", "field_cases/block_shape.tflite")
def test_the_newest_fields_are_written_whole(path, tmp_path):
    (tmp_path / "model.tflite").write_bytes(path.read_bytes())
    for copy in through_each_format(tmp_path / "model.tflite"):
        assert_same_fields(path, copy)


def test_an_op_with_a_quant_spec_is_carried_on_the_host(rng, tmp_path):
    g = Model().main
    g.returns(g.dense(g.input([1, 64]), g.constant(weights(rng, 64, 64))))
    path = g.model.save(tmp_path / "model.tflite")
    assert offloaded(plan_of(path, "--strategy", "first-fit"))
    g.table.operators[0].builtinOptions.quantSpec = [1, 2, 3]
    assert not offloaded(plan_of(g.model.save(path), "--strategy", "first-fit"))
    for copy in through_each_format(path):
        assert_same_fields(path, copy)


def programs_of(path):
    """For each DISPATCH_OP: its name, the offset of its program, and the program."""
    raw = path.read_bytes()
    for op in load(path).subgraphs[0].operators:
        if op.customOptions is not None:
            options = flexbuffers.Loads(bytes(op.customOptions))
            start = options["bytecode_offset"]
            yield options["name"], start, raw[start : start + options["bytecode_size"]]


def test_compiled_programs_move_with_their_offsets(tmp_path):
    model = models.chain("custom:DISPATCH_OP", "TANH", *["custom:DISPATCH_OP"] * 2)
    for index, name, offset in [(0, "a", 4096), (2, "b", 8192), (3, "c", 4096)]:
        options = {"name": name, "bytecode_offset": offset, "bytecode_size": 5}
        encoded = bytes(flexbuffers.Dumps(options))
        model.main.table.operators[index].customOptions = np.frombuffer(encoded, np.uint8)
    path = tmp_path / "model.tflite"
    path.write_bytes(serialize(model.table).ljust(4096, b"\0") + b"first".ljust(4096) + b"other")
    for copy in through_each_format(path):
        names, offsets, programs = zip(*programs_of(copy), strict=True)
        assert (names, programs) == (("a", "b", "c"), (b"first", b"other", b"first"))
        assert offsets[0] == offsets[2] and all(offset % 4096 == 0 for offset in offsets)

    tacctl("partition", path, "--split", tmp_path / "split", "--strategy", "first-fit")
    pieces = (tmp_path / "split").glob("*.tflite")
    found = {name: program for piece in pieces for name, _, program in programs_of(piece)}
    assert found == {"a": b"first", "b": b"other", "c": b"first"}

    path.write_bytes(path.read_bytes()[:-1])
    assert "5 bytes at offset 8192" in refusal("convert", path, "-o", "-")


@each_shared("field_cases/precompiled.tflite")
def test_a_precompiled_model_is_written(path, tmp_path):
    tacctl("partition", path, "-o", tmp_path / "out.tflite")
    ((name, _, program),) = programs_of(tmp_path / "out.tflite")
    assert (name, program) == ("net", b"x" * 64)
