"""Bundles, made and read back by libraries that share nothing with the product."""

import io
import json
import struct
import zipfile

import numpy as np
import pytest
from litert_lm_builder import litertlm_builder as litertlm
from litert_lm_builder.litertlm_header_schema_py_generated import LiteRTLMMetaData

from harness.builder import Model, weights
from harness.programs import refusal, tacctl

TOKENIZER = bytes(range(251)) * 7


def dense(path, units):
    model = Model()
    g = model.main
    g.returns(g.dense(g.input([1, 8]), g.constant(weights(np.random.default_rng(1), units, 8))))
    return model.save(path)


def litertlm_of(folder, *types):
    builder = litertlm.LitertLmFileBuilder()
    (folder / "tokenizer").write_bytes(TOKENIZER)
    builder.add_sentencepiece_tokenizer(str(folder / "tokenizer"))
    for kind in types:
        # The first ends just short of a block, so that its plan moves the later sections.
        path = dense(folder / f"{kind}.tflite", 495 if kind == types[0] else 4)
        builder.add_tflite_model(str(path), litertlm.TfLiteModelType[kind])
    builder.add_generic_binary_data(str(folder / "tokenizer"))
    with open(folder / "in.litertlm", "wb") as file:
        builder.build(file)
    return folder / "in.litertlm"


def sections_of(path):
    """The begin and the bytes of each."""
    data = path.read_bytes()
    table = LiteRTLMMetaData.GetRootAs(data, 32).SectionMetadata()
    sections = map(table.Objects, range(table.ObjectsLength()))
    return [(s.BeginOffset(), data[s.BeginOffset() : s.EndOffset()]) for s in sections]


def partitioned(model, *flags):
    return tacctl("partition", model, "-o", "-", "--format", "tflite", *flags, text=False).stdout


def test_a_litertlm_bundle_changes_only_in_its_language_model(tmp_path):
    bundle, out = litertlm_of(tmp_path, "PREFILL_DECODE", "EMBEDDER"), tmp_path / "out.litertlm"
    tacctl("partition", bundle, "-o", out)
    (old_starts, old), (starts, new) = (zip(*sections_of(p), strict=True) for p in (bundle, out))
    assert new == (old[0], partitioned(tmp_path / "PREFILL_DECODE.tflite"), old[2], old[3])
    assert starts[2] > old_starts[2]
    assert all(start % 16384 == 0 for start in starts)
    assert json.loads(tacctl("show", out, "--json").stdout)["profile"] == "pixel4"


def test_a_section_is_chosen_by_name_or_number(tmp_path):
    bundle = litertlm_of(tmp_path, "VISION_ENCODER", "EMBEDDER")
    assert "1 ('tf_lite_vision_encoder'), 2 ('tf_lite_embedder')" in refusal("partition", bundle)
    for section in ("2", "TF_LITE_EMBEDDER"):
        assert partitioned(bundle, "--section", section) == partitioned(
            tmp_path / "EMBEDDER.tflite"
        )
    assert "has no model '0'" in refusal("partition", bundle, "--section", "0")


class Pipe(io.BytesIO):
    """Makes zipfile put each entry's sizes after its data."""

    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("form", ["plain", "prefixed", "zip64", "streamed"])
def test_a_task_bundle_changes_only_in_its_model(form, tmp_path):
    model, stream = dense(tmp_path / "m.tflite", 4), Pipe() if form == "streamed" else io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("METADATA", b"odd")
        with archive.open("TF_LITE_PREFILL_DECODE", "w", force_zip64=form == "zip64") as entry:
            entry.write(model.read_bytes())
        archive.writestr("TOKENIZER_MODEL", TOKENIZER, zipfile.ZIP_DEFLATED)
    bundle, out = tmp_path / "in.task", tmp_path / "out.task"
    bundle.write_bytes(bytes(4 * (form == "prefixed")) + stream.getvalue())
    tacctl("partition", bundle, "-o", out)
    with zipfile.ZipFile(bundle) as old, zipfile.ZipFile(out) as new:
        assert [new.read(name) for name in old.namelist()] == [
            b"odd",
            partitioned(model),
            TOKENIZER,
        ]
        assert (new.infolist()[2].header_offset - old.infolist()[2].header_offset) % 64 == 0
    assert partitioned(out) == partitioned(model)


def test_a_bundle_is_written_only_from_one_of_its_kind(tmp_path):
    out = tmp_path / "out.task"
    for source in (dense(tmp_path / "m.tflite", 4), litertlm_of(tmp_path, "PREFILL_DECODE")):
        assert "can be written only from one" in refusal("partition", source, "-o", out)
    assert not out.exists()


def test_a_damaged_bundle_is_refused_or_read(tmp_path):
    whole, damaged = litertlm_of(tmp_path, "PREFILL_DECODE").read_bytes(), tmp_path / "d.litertlm"
    damaged.write_bytes(whole[:-1])
    assert "section 2 does not lie within the file" in refusal("partition", damaged)
    for at in range(8, struct.unpack_from("<Q", whole, 24)[0], 13):
        damaged.write_bytes(whole[:at] + b"\x7f" + whole[at + 1 :])
        result = tacctl("convert", damaged, "-o", tmp_path / "out.litertlm", status=None)
        assert result.returncode == 0 or "d.litertlm: " in result.stderr
