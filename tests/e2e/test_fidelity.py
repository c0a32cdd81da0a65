"""What a .tflite file can hold survives, or is refused by its number."""

import json
import struct
import zipfile

import flatbuffers
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema

from harness import models
from harness.builder import TYPES, Model, load, serialize, table, weights
from harness.fields import assert_same_fields
from harness.profiles import device, write_profile
from harness.programs import offloaded, plan_of, refusal, tacctl
from harness.running import Reference, check_forms, write_forms

BITS = {"BOOL": 8, "RESOURCE": 32, "VARIANT": 32, "FLOAT8_E4M3FN": 8, "FLOAT8_E5M2": 8}


def assert_survives(path):
    copy = path.with_name("copy.tflite")
    for between in ("m.tflite", "m.mlir", "m.mlirbc"):
        tacctl("convert", path, "-o", path.with_name(between))
        tacctl("convert", path.with_name(between), "-o", copy)
        assert_same_fields(path, copy)


def strings(*values):
    offsets = np.cumsum([4 * (len(values) + 2), *map(len, values)])
    return struct.pack(f"<{len(values) + 2}i", len(values), *offsets) + b"".join(values)


@pytest.mark.parametrize("count", [1, 7, 3001])
def test_constants_of_every_type(count, rng, tmp_path):
    model = Model()
    for name in TYPES:
        if name == "STRING":
            data = strings(*(rng.bytes(i % 5) for i in range(count)))
        elif name == "BOOL":
            data = (np.arange(count) % 3 == 1).tobytes()
        else:
            bits = BITS.get(name) or int(name.lstrip("ABCEFILMNOPTUX"))
            data = rng.bytes(-(-count * bits // 8))
        model.main.table.outputs.append(model.main.tensor([count], name, buffer=model.buffer(data)))
    assert_survives(model.save(tmp_path / "model.tflite"))


def test_quantization_of_every_kind(rng, tmp_path):
    model = Model()
    g = model.main

    def narrow(dtype, **parameters):
        data = model.buffer(rng.bytes(8 * {"INT4": 4, "INT8": 8, "INT64": 64}[dtype]))
        quantized = table("QuantizationParameters", **parameters)
        g.table.outputs.append(g.tensor([2, 32], dtype, buffer=data, quantization=quantized))

    scales = g.constant(np.float16([[0.5], [0.25]]))
    narrow("INT8", scale=[0.0], zeroPoint=[0])
    narrow("INT8", scale=[1e-45, 3e38], zeroPoint=[-128, 300], min=[-1.0], max=[float("inf")])
    narrow("INT8", scale=[0.1] * 32, zeroPoint=[0] * 32, quantizedDimension=1)
    narrow("INT8", scale=[0.1, 0.2], zeroPoint=[3])
    narrow("INT8", scale=[0.1], zeroPoint=[1], quantizedDimension=1)
    narrow("INT64", scale=[0.1], zeroPoint=[2**40])
    narrow("INT8", detailsType=1, details=table("CustomQuantization", custom=[1, 2, 3]))
    blocks = table("BlockwiseQuantization", scales=scales, zeroPoints=-1, blockSize=32)
    narrow("INT4", detailsType=2, details=blocks)
    axes = table(
        "MultiAxisQuantization", scales=scales, zeroPoints=scales, quantizedDimensions=[0, 1]
    )
    narrow("INT4", detailsType=3, details=axes)
    assert_survives(model.save(tmp_path / "model.tflite"))


def test_block_scales_follow_their_weights_into_a_piece(rng, tmp_path):
    model = Model()
    g = model.main
    x = g.op("TANH", [g.input([1, 32])])
    scales = g.constant(np.float16([[0.5], [0.25]]), name="scales")
    blocks = table("BlockwiseQuantization", scales=scales, zeroPoints=-1, blockSize=32)
    quantized = table("QuantizationParameters", detailsType=2, details=blocks)
    g.returns(
        g.dense(
            x, g.tensor([2, 32], "INT4", buffer=model.buffer(rng.bytes(32)), quantization=quantized)
        )
    )
    tacctl("partition", model.save(tmp_path / "model.tflite"), "--split", tmp_path)
    (written,) = tmp_path.glob("func_*.tflite")
    tensors = load(written).subgraphs[0].tensors
    (details,) = [t.quantization.details for t in tensors if t.quantization.details]
    assert tensors[details.scales].name == b"scales"


def filled_options(kind, rng):
    """A table with no field at its default. Subgraph 1 is there to be named."""
    options = table(kind)
    for name, value in vars(options).items():
        if "ubgraph" in name or name == "calledComputations":
            value = [1, 1] if value is None else 1
        elif name in ("container", "sharedName", "name", "callTargetName", "backendConfig"):
            value = "text"
        elif value is None:
            value = [1, 0, 1]
        elif isinstance(value, bool):
            value = not value
        else:
            value = value + (rng.integers(1, 99) / 8 if isinstance(value, float) else 1)
        setattr(options, name, value)
    return options


def test_every_builtin_with_every_field_of_its_options(rng, tmp_path):
    folded = {
        n.lower().removesuffix("optionst"): n[:-1] for n in dir(schema) if n.endswith("OptionsT")
    }
    folded |= {
        "mean": "ReducerOptions",
        "maxpool2d": "Pool2DOptions",
        "multinomial": "RandomOptions",
    }
    folded |= {
        "l2normalization": "L2NormOptions",
        "unidirectionalsequencernn": "SequenceRNNOptions",
    }
    del folded["lstm"], folded["while"]
    model, probe = Model(), tmp_path / "probe.tflite"
    model.graph("other")
    for name in (
        name for name in vars(schema.BuiltinOperator) if name.isupper() and name != "WHILE"
    ):
        kind = folded.get(name.lower().replace("_", ""))
        options = filled_options(kind, rng) if kind else None
        # The first arity that the dialect accepts is as good as any.
        for inputs, outputs in [(i, o) for o in (1, 0, 2, 3) for i in (1, 2, 3, 4, 5, 0, 6)]:
            trial = Model()
            trial.graph("other")
            for g in (trial.main, model.main):
                g.op(
                    name,
                    [g.input([2]) for _ in range(inputs)],
                    [g.tensor([2]) for _ in range(outputs)],
                    options,
                )
            if tacctl("convert", trial.save(probe), "-o", "-", status=None).returncode == 0:
                break
            model.main.table.operators.pop()
        else:
            pytest.fail(f"no form of {name} is accepted")
    assert_survives(model.save(tmp_path / "model.tflite"))


def test_the_rarer_fields_of_a_model(rng, tmp_path):
    model = Model()
    g = model.main
    x = g.input(
        [1, 4], shapeSignature=[-1, 4], name='a,b\n"c" \udcff'.encode(errors="surrogateescape")
    )
    external = g.tensor([4, 4], externalBuffer=2**31 + 1)
    y = g.op("FULLY_CONNECTED", [x, external], g.like(x, name=None), table("FullyConnectedOptions"))
    listed = g.tensor(
        [],
        "VARIANT",
        hasRank=False,
        variantTensors=[table("VariantSubType", shape=[-1, 2], hasRank=True)],
    )
    g.op("custom:Odd", [y, -1], listed, customOptions=[0, 255], debugMetadataIndex=3, version=4)
    g.op("TANH", [y], intermediates=[g.tensor([0])], mutatingVariableInputs=[False, True, False])
    g.op("CONV_2D", [y, y, y], options=table("Conv2DOptions", fusedActivationFunction=77))
    g.op("ADD", [y, y], options=table("MulOptions", fusedActivationFunction=1))
    g.tensor([3], name="unused", buffer=model.buffer(bytes(12)))
    g.returns(y, listed, y, x)
    g.table.debugMetadataIndex = 0
    for key in ("second", "first"):
        g.export(key)
    model.table.signatureDefs[0].outputs.reverse()
    for name, data in [("z", b"1"), ("a", b""), ("z", b"2"), ("", b"\0\xff")]:
        model.metadata(name, data)
    model.table.metadataBuffer = [model.buffer(b"listed")]
    model.table.description = "made for a test"
    model.buffer(b"nothing refers to this")
    model.code("custom:NeverUsed", 2)
    model.table.externalBufferGroups = [table("ExternalBufferGroup", name="/no/such/weights.bin")]
    model.table.externalBuffers = [
        table("ExternalBuffer", id=2**31 + 1, offset=2**40, length=64, packing="p")
    ]
    assert_survives(model.save(tmp_path / "model.tflite"))


def by_offset(model, path, alignment=16):
    """Saves a model with its buffers and custom options after the flatbuffer."""
    tail, start = b"", 1 << 14
    spans = [(b, "data", "offset", "size") for b in model.table.buffers]
    for op in model.main.table.operators:
        spans.append((op, "customOptions", "largeCustomOptionsOffset", "largeCustomOptionsSize"))
    for owner, field, offset, size in spans:
        if (data := getattr(owner, field)) is not None:
            setattr(owner, field, None)
            setattr(owner, offset, start + len(tail))
            setattr(owner, size, len(data))
            tail += bytes(data) + bytes(-len(data) % alignment)
    path.write_bytes(serialize(model.table).ljust(start, b"\0") + tail)
    return path


def test_buffers_by_offset_keep_their_alignment(rng, tmp_path):
    model = Model()
    g = model.main
    x = g.dense(
        g.dense(g.input([1, 5]), g.constant(weights(rng, 7, 5))), g.constant(weights(rng, 99, 7))
    )
    g.returns(g.op("custom:Odd", [x], customOptions=[1, 2, 3]))
    assert_survives(by_offset(model, tmp_path / "model.tflite", alignment=128))
    offsets = [buffer.offset for buffer in load(tmp_path / "copy.tflite").buffers if buffer.size]
    assert len(offsets) == 2 and all(offset % 128 == 0 for offset in offsets)


@pytest.mark.parametrize("zip64", [False, True])
def test_the_appended_zip_stays_valid(zip64, tmp_path, monkeypatch):
    path = models.chain("TANH").save(tmp_path / "model.tflite")
    monkeypatch.setattr(zipfile, "ZIP64_LIMIT", 10 if zip64 else zipfile.ZIP64_LIMIT)
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("labels.txt", "cat\ndog\n" * 9)
        archive.writestr("more.txt", "PK\5\6")
        archive.comment = b"a comment"
    assert_survives(path)
    tacctl("partition", path, "-o", tmp_path / "out.tflite")
    with zipfile.ZipFile(tmp_path / "out.tflite") as archive:
        assert archive.testzip() is None and archive.namelist() == ["labels.txt", "more.txt"]
        # Strict readers take the stored offsets as they are, with no correction for a prefix.
        raw = (tmp_path / "out.tflite").read_bytes()
        assert struct.unpack("<I", raw[-15:-11])[0] == archive.start_dir

    path.write_bytes(path.read_bytes()[:-30])
    assert "zip archive at its end is truncated" in refusal("convert", path, "-o", "-")


def test_trailing_bytes_are_carried_unless_their_position_matters(tmp_path):
    path, copy = tmp_path / "model.tflite", tmp_path / "copy.tflite"
    path.write_bytes(serialize(models.chain("TANH").table) + b"a signature")
    tacctl("convert", path, "-o", copy)
    assert copy.read_bytes().endswith(b"a signature")
    path.write_bytes(serialize(models.chain("custom:DISPATCH_OP").table) + b"NPU bytecode")
    assert "DISPATCH_OP refers to" in refusal("convert", path, "-o", copy)


def test_a_newer_builtin_is_carried_on_the_host(tmp_path):
    path = models.chain("TANH", 999, "TANH").save(tmp_path / "model.tflite")
    assert_survives(path)
    profile = write_profile(tmp_path / "chip", device("GPU", ["*"]))
    assert offloaded(plan_of(path, "--profile", profile)) == [("GPU", [0]), ("GPU", [2])]


class NewerTable:
    """Packs as a table with one slot filled."""

    def __init__(self, slot):
        self.slot = slot

    def Pack(self, builder: flatbuffers.Builder):
        builder.StartObject(self.slot + 1)
        builder.PrependInt32Slot(self.slot, 5, 0)
        return builder.EndObject()


@pytest.mark.parametrize(
    ("tag", "slot", "message"),
    [
        (250, 0, "table number 250"),
        (schema.BuiltinOptions.AbsOptions, 3, "field number 3 of AbsOptions"),
    ],
)
def test_newer_options_are_refused_by_number(tag, slot, message, tmp_path):
    model = models.chain("TANH", "ABS")
    op = model.main.table.operators[1]
    op.builtinOptionsType, op.builtinOptions = tag, NewerTable(slot)
    path, out, text = (
        model.save(tmp_path / "model.tflite"),
        tmp_path / "out.tflite",
        tmp_path / "m.mlir",
    )
    assert message in tacctl("convert", path, "-o", text).stderr
    for source in (path, text):
        error = refusal("partition", source, "-o", out)
        assert message in error and "subgraphs[0].operators[1]" in error
    assert not out.exists()
    profile = write_profile(tmp_path / "chip", device("GPU", ["*"]))
    assert offloaded(plan_of(path, "--profile", profile)) == [("GPU", [0])]


def test_a_newer_field_or_type_of_a_tensor_is_refused_by_number(tmp_path):
    model, out = models.chain("TANH"), tmp_path / "out.tflite"
    model.main.table.tensors[1].quantization = NewerTable(9)
    error = refusal("convert", model.save(tmp_path / "model.tflite"), "-o", out)
    assert "field number 9 of QuantizationParameters at subgraphs[0].tensors[1]" in error
    model.main.table.tensors[1].type = 99
    assert "tensor type 99" in refusal("convert", model.save(tmp_path / "model.tflite"), "-o", out)


def control_edges(path):
    """Of the first subgraph, by the names of the operators' outputs."""
    model = load(path)
    (entry,) = [entry for entry in model.metadata if entry.name == b"model_control_dependencies"]
    version, subgraphs, count, *ends = model.buffers[entry.buffer].data.tolist()
    assert (version, subgraphs) == (1, len(model.subgraphs))
    graph = model.subgraphs[0]
    names = [
        graph.tensors[graph.operators[end // 2].outputs[0]].name.decode()
        for end in ends[: 2 * count]
    ]
    return list(zip(names[::2], names[1::2], strict=True))


def test_control_dependencies_are_obeyed_and_renumbered(tmp_path):
    model = Model()
    g = model.main
    x = g.input([1, 8])
    g.returns(
        *(
            g.op(op, [x], g.like(x, name=n))
            for op, n in zip(["TANH", "ABS", "TANH", "ABS"], "abcd", strict=True)
        )
    )
    flags = ["--profile", write_profile(tmp_path / "chip", device("GPU", ["tanh"], launch_us=10))]
    assert offloaded(plan_of(model.save(tmp_path / "free.tflite"), *flags)) == [("GPU", [0, 2])]

    model.metadata("model_control_dependencies", bytes([1, 1, 2, 0, 2, 2, 4]))
    path = model.save(tmp_path / "model.tflite")
    assert_survives(path)
    assert offloaded(plan_of(path, *flags)) == [("GPU", [0]), ("GPU", [2])]
    forms = write_forms(path, tmp_path / "forms", *flags)
    check_forms(Reference(path), forms)
    assert op_names(forms["-o"]) == [b"a", b"b", b"d", b"c"]
    assert control_edges(forms["-o"]) == [("a", "b"), ("b", "c")]
    assert control_edges(forms["--composites"]) == [("a", "b"), ("b", "c")]
    again = tmp_path / "again.tflite"
    tacctl("partition", forms["--composites"], "-o", again, *flags)
    assert json.loads(tacctl("show", again, "--json").stdout)["optimal"]


def op_names(path):
    graph = load(path).subgraphs[0]
    return [graph.tensors[op.outputs[0]].name for op in graph.operators]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda m, g: setattr(g.operators[0], "inputs", [9]), "operator 0: refers to tensor 9"),
        (lambda m, g: setattr(g.operators[0], "opcodeIndex", 5), "refers to operator code 5"),
        (lambda m, g: setattr(g.operators[0], "inputs", [2]), "reads tensor 2 before"),
        (lambda m, g: setattr(g.operators[0], "inputs", [0, 0]), "operator 0 (TANH)"),
        (lambda m, g: setattr(g.tensors[0], "buffer", 4), "tensor 0: refers to buffer 4"),
        (lambda m, g: setattr(g, "outputs", [-1]), "outputs: refers to tensor -1"),
        (
            lambda m, g: setattr(g.tensors[0], "buffer", m.buffer(b"1234")),
            "need 32 bytes, but its buffer has 4",
        ),
        (
            lambda m, g: m.table.buffers.append(table("Buffer", offset=64, size=2**63)),
            "buffer 1: the file is truncated",
        ),
        (
            lambda m, g: m.main.op("IF", [0], options=table("IfOptions", elseSubgraphIndex=3)),
            "refers to subgraph 3",
        ),
        (lambda m, g: m.metadata("model_control_dependencies", bytes([2, 0])), "has version 2"),
        (
            lambda m, g: m.metadata("model_control_dependencies", bytes([1, 1, 1, 2, 0])),
            "operator 1 before operator 0",
        ),
        (lambda m, g: m.table.subgraphs.clear(), "no subgraph"),
    ],
)
def test_bad_indices_and_sizes_are_named(damage, message, tmp_path):
    model = models.chain("TANH", "ABS")
    damage(model, model.main.table)
    assert message in refusal("partition", model.save(tmp_path / "model.tflite"))


def test_a_constant_with_no_elements_stays_a_constant(tmp_path):
    """Without a vector of data it is not one, and a delegate then rejects the reshape's result."""
    model = Model()
    g = model.main
    g.returns(g.reshape(g.input([1]), []))
    tacctl("convert", model.save(tmp_path / "in.tflite"), "-o", tmp_path / "out.tflite")
    written = load(tmp_path / "out.tflite")
    graph = written.subgraphs[0]
    data = written.buffers[graph.tensors[graph.operators[0].inputs[1]].buffer].data
    assert data is not None
    assert len(data) == 0
