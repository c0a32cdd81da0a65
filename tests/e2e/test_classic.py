"""What TAC's users rely on: tac-translate, filter files and .rtmeta."""

import json
import re
import subprocess

import numpy as np
import pytest
from flatbuffers import encode, number_types, packer
from flatbuffers.table import Table

from harness import models
from harness.builder import Model, load, weights
from harness.profiles import device, write_profile
from harness.programs import BIN, EXAMPLES, offloaded, plan_of, problem_of, refusal, tacctl
from harness.running import Reference, WholeModel

CLASSIFIER = EXAMPLES / "classifier.mlir"


def translate(*arguments, status=0, **options):
    result = subprocess.run([BIN / "tac-translate", *arguments], capture_output=True, **options)
    assert result.returncode == status, result.stderr
    return (result.stderr if status else result.stdout).decode(errors="replace")


def devices_in(text):
    return set(re.findall(r'tac\.device = "(\w+)"', text))


@pytest.fixture
def chain(tmp_path):
    return models.chain("TANH", "LOGISTIC", "TANH").save(tmp_path / "chain.tflite")


@pytest.fixture
def chip(tmp_path):
    return ["--profile", write_profile(tmp_path / "chip", device("GPU", ["tanh", "logistic"]))]


@pytest.mark.parametrize(
    ("flags", "devices"),
    [
        ([], {"CPU"}),
        (["-device-specs=GPU,CPU"], {"GPU"}),
        (["-device-specs", " nnapi"], {"NNAPI"}),
        (["-device-specs=DSP"], {"CPU"}),
        (["-profile=pixel4"], {"CPU"}),
    ],
)
def test_device_specs_choose_among_the_profiles_devices(flags, devices, chain):
    text = translate(chain, "-output-mlir", *flags)
    assert devices_in(text) == devices and "call @" not in text


def test_the_dsp_takes_a_quantized_model(tmp_path):
    path = models.mobilenet_v1(0.25, 32, quantized=True).save(tmp_path / "m.tflite")
    assert devices_in(translate(path, "-output-mlir", "-device-specs=DSP")) == {"DSP"}


def test_it_is_the_same_job_as_tacctl(tmp_path):
    translate("-input-mlir", CLASSIFIER, "-device-specs=GPU,CPU", "-o", tmp_path / "a.tflite")
    flags = ["--profile", "classic", "--devices", "GPU,CPU", "-o", tmp_path / "b.tflite"]
    tacctl("partition", CLASSIFIER, *flags)
    assert (tmp_path / "a.tflite").read_bytes() == (tmp_path / "b.tflite").read_bytes()


def test_alternatives_stay_when_subgraphs_are_not_inlined(chain, tmp_path):
    text = translate(
        "-output-mlir",
        "-inline-subgraphs=false",
        "-device-specs=GPU,NNAPI",
        input=chain.read_bytes(),
    )
    costs = dict(re.findall(r"private @func_0_(\w+)_FLOAT.*tac\.cost = (\S+)", text))
    assert {name: float(cost) for name, cost in costs.items()} == {
        "GPU": 0,
        "NNAPI": 6e5,
        "CPU": 3e6,
    }
    assert re.findall(r"call @(\w+)", text) == ["func_0_GPU_FLOAT"]

    (tmp_path / "all.mlir").write_text(text)
    for command in ("partition", "convert"):
        tacctl(command, tmp_path / "all.mlir", "-o", tmp_path / "again.tflite")
        assert len(load(tmp_path / "again.tflite").subgraphs) == 1


def test_errors_exit_non_zero_and_write_nothing(chain, tmp_path):
    out = tmp_path / "out.tflite"
    assert "unknown device 'TPU'" in translate(chain, "-device-specs=TPU", "-o", out, status=1)
    assert "missing.tflite" in translate(tmp_path / "missing.tflite", "-o", out, status=1)
    assert "-device-spec" in translate(chain, "-device-spec=GPU", "-o", out, status=2)
    assert "needs -o" in translate(chain, "-export-runtime-metadata", status=2)
    assert "overwritten" in translate(chain, "-o", chain, status=2)
    assert not out.exists()


def read_rtmeta(path):
    """The device names and, by subgraph, each op's index, device and costs."""
    data = path.read_bytes()

    def slot(table, number):
        return table.Offset(4 + 2 * number)

    def elements(table, number):
        start = table.Vector(slot(table, number))
        return range(start, start + 4 * table.VectorLen(slot(table, number)), 4)

    def tables(table, number):
        return [Table(data, table.Indirect(at)) for at in elements(table, number)]

    def op(table):
        index = table.GetSlot(4, 0, number_types.Int32Flags)
        costs = [table.Get(number_types.Float32Flags, at) for at in elements(table, 2)]
        return index, names[table.GetSlot(6, 0, number_types.Uint8Flags)], costs

    root = Table(data, encode.Get(packer.uoffset, data, 0))
    hardware = Table(data, root.Indirect(root.Pos + slot(root, 0)))
    names = [hardware.String(at).decode() for at in elements(hardware, 0)]
    return names, [[op(t) for t in tables(subgraph, 0)] for subgraph in tables(root, 1)]


def test_runtime_metadata_describes_the_written_operators(tmp_path, server):
    g = Model().main
    x = g.op("CEIL", [g.input([1, 8])])
    g.returns(
        models.add_loop(g, g.binary("SUB", x, g.op("TANH", [x])), 2, lambda b, y: b.op("CEIL", [y]))
    )
    path, out = g.model.save(tmp_path / "m.tflite"), tmp_path / "out.tflite"
    translate(path, "-device-specs=GPU", "-export-runtime-metadata", "-o", out)
    Reference(path).check(WholeModel(out))

    names, subgraphs = read_rtmeta(tmp_path / "out.rtmeta")
    assert names == ["CPU", "GPU"]
    assert [len(ops) for ops in subgraphs] == [len(s.operators) for s in load(out).subgraphs]
    # The sub has become a mul and an add.
    arithmetic = [8, pytest.approx(1.6)]
    assert subgraphs[0][:4] == [
        (0, "CPU", [1e6, -1]),
        (1, "GPU", [1e6, 0]),
        (2, "GPU", arithmetic),
        (3, "GPU", arithmetic),
    ]

    flags = ["--profile", "classic", "--devices", "GPU", "--server", server, "--rtmeta"]
    tacctl("partition", path, *flags, "-o", tmp_path / "served.tflite")
    assert (tmp_path / "served.rtmeta").read_bytes() == (tmp_path / "out.rtmeta").read_bytes()


SKIP = 'tac_filters { function_filter { function_name_pattern: "^ma" } }'
INCLUDE = """tac_filters { function_filter {
  function_name_pattern: "main" filter_type: INCLUDE_TARGET_ANNOTATION } }"""


def op_filter(fields):
    return f"tac_filters {{ op_filter {{ {fields} }} }}"


@pytest.mark.parametrize(
    ("filters", "on_gpu"),
    [
        (op_filter('op_name_pattern: "r1$"'), [0, 2]),
        (op_filter('op_name_pattern: "r1$" match_type: INVERT_MATCH tag: "mine"'), [1]),
        (SKIP, []),
        (INCLUDE + SKIP, [0, 1, 2]),
        (op_filter('op_name_pattern: "layer0"') + INCLUDE, [1, 2]),
        ("", [0, 1, 2]),
    ],
)
def test_filters_keep_ops_on_the_host(filters, on_gpu, chain, chip, server, tmp_path):
    path = tmp_path / "filters.textproto"
    path.write_text(filters)
    for flags in (
        ["--filter", path],
        ["--constraints", path],
        ["--filter", path, "--server", server],
    ):
        assert [op for _, ops in offloaded(plan_of(chain, *chip, *flags)) for op in ops] == on_gpu


def test_filter_files_may_be_binary_or_json(chain, chip, tmp_path):
    (tmp_path / "f.pb").write_bytes(b"\x0a\x0a\x0a\x08\x0a\x06layer1")
    filters = {"tacFilters": [{"opFilter": {"opNamePattern": "layer1"}}]}
    (tmp_path / "f.json").write_text(json.dumps(filters))
    for name in ("f.pb", "f.json"):
        assert len(offloaded(plan_of(chain, *chip, "--filter", tmp_path / name))) == 2
        text = translate(chain, "-output-mlir", "-device-specs=GPU", "-filter", tmp_path / name)
        assert devices_in(text) == {"CPU", "GPU"}


def test_a_filter_that_is_wrong_or_idle_says_so(chain, chip, tmp_path):
    path = tmp_path / "filters.textproto"
    command = ["partition", chain, *chip, "--filter", path]
    path.write_text(op_filter('op_name_pattern: "("'))
    assert "filter 0: '(' is not a valid pattern" in refusal(*command)
    path.write_text("\n" + op_filter('op_name: "x"'))
    assert "filters.textproto:2:" in refusal(*command)
    path.write_text(op_filter('op_name_pattern: "nothing"'))
    assert "the filter 'nothing' selects nothing" in tacctl(*command).stderr
    path.write_text(op_filter('op_name_pattern: "layer" device_type: OTHER'))
    assert "is not for the CPU" in tacctl(*command).stderr
    path.write_text(SKIP)
    assert "filtered ops stay on the host" in refusal(*command, "--pin", "index:0=GPU")


def test_the_classic_profile_charges_a_change_of_device_by_the_byte(rng, tmp_path):
    g = Model().main
    x = g.dense(g.input([1, 8]), g.constant(weights(rng, 4, 8)))
    g.returns(g.op("CAST", [x], g.tensor([1, 4], "INT16")))
    (graph,) = problem_of(g.model.save(tmp_path / "m.tflite"), "--profile", "classic")["graphs"]
    assert graph["ops"][0]["cost_us"] == pytest.approx({"CPU": 64, "GPU": 12.8, "NNAPI": 12.8})
    np.testing.assert_allclose(
        [t["upload_us"]["GPU"] for t in graph["tensors"]], [0, 5 * 16 + 10, 0]
    )
