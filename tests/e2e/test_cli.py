"""tacctl as its users meet it: flags, messages and exit statuses."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import models
from harness.builder import load
from harness.profiles import device, write_profile
from harness.programs import (
    EXAMPLES,
    contents,
    offloaded,
    plan_of,
    refusal,
    tacctl,
)
from harness.running import WholeModel

CLASSIFIER = EXAMPLES / "classifier.mlir"
DATA = Path(__file__).parent / "data"


@pytest.fixture
def chain(tmp_path):
    """Flags for five ops, of which the GPU runs 0, 1, 3 and 4, and the slower DSP runs all."""
    model = models.chain("TANH", "TANH", "ABS", "TANH", "NEG").save(tmp_path / "chain.tflite")
    gpu, dsp = device("GPU", ["tanh", "neg"], launch_us=5), device("DSP", ["*"], 50, launch_us=5)
    return [model, "--profile", write_profile(tmp_path / "chip", gpu, dsp)]


def test_the_examples_do_what_they_say():
    assert [name for name, _ in offloaded(plan_of(CLASSIFIER))] == ["GPU", "DSP"]
    assert offloaded(plan_of(EXAMPLES / "keyword_spotter.mlir")) == []
    table = tacctl("partition", CLASSIFIER).stdout
    for word in (
        "func_0_GPU_FLOAT",
        "predicted",
        "proven optimal",
        "delegate",
        "first-fit",
        "host-only",
    ):
        assert word in table


def test_the_example_runner_gives_the_original_outputs(tmp_path):
    image = np.random.default_rng(0).random((1, 224, 224, 3), np.float32)
    np.save(tmp_path / "image.npy", image)
    tacctl("convert", CLASSIFIER, "-o", tmp_path / "whole.tflite")
    tacctl("partition", CLASSIFIER, "--split", tmp_path / "pieces")
    command = [
        sys.executable,
        EXAMPLES / "run_manifest.py",
        tmp_path / "pieces",
        tmp_path / "image.npy",
    ]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    outputs, _ = WholeModel(tmp_path / "whole.tflite").run(None, {0: image})
    assert printed == f"scores {outputs[0]}\nclasses {outputs[1]}\n"
    missing = subprocess.run(
        [*command, "--delegate", "DSP=absent.so"], capture_output=True, text=True
    )
    assert missing.returncode != 0 and "absent.so" in missing.stderr


@pytest.mark.parametrize(("quantized", "devices"), [(False, {"GPU"}), (True, {"GPU", "DSP"})])
def test_a_large_cnn_leaves_the_cpu_and_a_small_one_stays(quantized, devices, tmp_path):
    path = tmp_path / "model.tflite"
    name, ops = max(
        offloaded(plan_of(models.mobilenet_v1(1, 224, quantized).save(path))),
        key=lambda p: len(p[1]),
    )
    assert name in devices and len(ops) > 20
    assert offloaded(plan_of(models.mobilenet_v1(0.25, 64, quantized).save(path))) == []


def test_device_names_ignore_case_and_spaces():
    assert [n for n, _ in offloaded(plan_of(CLASSIFIER, "--devices", " cpu, g pu"))] == ["GPU"]
    assert offloaded(plan_of(CLASSIFIER, "--devices", "CPU", "--profile", "Pixel 4")) == []


def test_the_first_listed_accelerator_leads_the_baselines(chain):
    def placed(devices, strategy):
        return offloaded(plan_of(*chain, "--devices", devices, "--strategy", strategy))

    assert placed("GPU,DSP", "first-fit") == [("GPU", [0, 1]), ("DSP", [2]), ("GPU", [3, 4])]
    assert placed("GPU,DSP", "delegate") == [("GPU", [0, 1])]
    assert (
        placed("DSP,GPU", "delegate")
        == placed("DSP,GPU", "first-fit")
        == [("DSP", [0, 1, 2, 3, 4])]
    )


@pytest.mark.parametrize(
    ("flags", "want"),
    [
        (["--pin", "name:layer[01]=cpu", "--forbid", "type:ABS=DSP"], [("GPU", [3, 4])]),
        (["--pin", "index:0-3=DSP"], [("DSP", [0, 1, 2, 3]), ("GPU", [4])]),
        (["--forbid", "type:tfl.tanh=GPU", "--max-partitions", "DSP=0"], [("GPU", [4])]),
        (["--min-ops", "GPU=3,DSP=2"], [("DSP", [0, 1, 2, 3, 4])]),
        (
            ["--devices", "GPU", "--max-partitions", "GPU=1", "--pin", "layer4=GPU"],
            [("GPU", [3, 4])],
        ),
    ],
)
def test_constraints_from_flags(chain, flags, want):
    assert offloaded(plan_of(*chain, *flags)) == want


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "c.textproto",
            'pin { index: 4 device: "gpu" }\nlimits { device: "GPU" max_partitions: 1 }\n',
        ),
        (
            "c.json",
            '{"pin": [{"index": 4, "device": "gpu"}],\n'
            '"limits": [{"device": "GPU", "max_partitions": 1}]}',
        ),
    ],
)
def test_constraints_from_a_file_as_windows_saves_it(chain, name, text, tmp_path):
    (tmp_path / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert offloaded(plan_of(*chain, "--constraints", tmp_path / name)) == [
        ("DSP", [0, 1, 2]),
        ("GPU", [3, 4]),
    ]


def test_a_conflict_names_only_the_constraints_in_it(chain):
    flags = ["--pin", "layer0=GPU", "--forbid", "layer1=DSP", "--pin", "index:4=GPU"]
    error = refusal("partition", *chain, *flags, "--max-partitions", "GPU=1,DSP=3")
    assert error.endswith(
        "all hold: pin name 'layer0' to GPU; pin index 4 to GPU; at most 1 partition on GPU\n"
    )
    error = refusal("partition", *chain, "--pin", "layer0=GPU", "--forbid", "type:tanh=GPU")
    assert "pin name 'layer0' to GPU; forbid type 'tanh' on GPU" in error


@pytest.mark.parametrize(
    ("flags", "status", "message"),
    [
        (
            ["--devices", "TPU"],
            1,
            "unknown device 'TPU'; the devices of 'pixel4' are CPU, GPU, DSP",
        ),
        (["--profile", "pixel99"], 1, "unknown profile 'pixel99'; the built-in profiles are "),
        (["--profile", "no/such.textproto"], 1, "cannot read 'no/such.textproto'"),
        (
            ["--pin", "type:topk_v2=GPU"],
            1,
            "GPU cannot run op 9 (topk_v2) of graph 'main': it has no kernel",
        ),
        (["--pin", "nothing=GPU"], 1, "it selects no op"),
        (["--pin", "(=GPU"], 1, "not a valid pattern"),
        (["--pin", "index:99=GPU"], 1, "there is no op 99: graph 'main' has 10 ops"),
        (["--max-partitions", "CPU=1"], 1, "CPU is the host"),
        (["--pin", "stem"], 2, "--pin: 'stem' is not"),
        (["--memory", "GPU=1.000"], 2, "--memory: 'GPU=1.000' is not"),
        (["--min-ops", "GPU=-1"], 2, "--min-ops"),
        (["--trip-count", "-1"], 2, "--trip-count"),
        (["--strategy", "fastest"], 2, "the strategies are best, delegate, first-fit"),
        (["--effort", "nan"], 2, "the effort is nan"),
        (["-o", "out.pte"], 2, "must end in .mlir, .mlirbc, .tflite or .onnx"),
        (["-o", "-", "--plan", "-"], 2, "two outputs"),
        (["--frobnicate"], 2, "--frobnicate"),
        (["--server", "127.0.0.1:1"], 3, "server 127.0.0.1:1"),
    ],
)
def test_bad_options(flags, status, message):
    assert message in refusal("partition", CLASSIFIER, *flags, status=status)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "bad: the file is empty"),
        (b"// only a comment\n", "bad: the module has no function"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "bad: not a model"),
        (b"\x1c\0\0\0TFL3", "bad: the file is truncated or corrupt"),
        (b"ML\xefR\x0d", "bad: "),
        (b"func.func @f() {\n  tfl.add %a %b\n}", "bad:2:"),
        (
            b'func.func @f(%a: tensor<f32>) {\n %0 = "tfl.abs"(%a, %a) : '
            b"(tensor<f32>, tensor<f32>) -> tensor<f32>\nreturn }",
            "bad:2:7: 'tfl.abs' op",
        ),
        (b"module {" * 100_000, "nest deeper than the limit of 500"),
        ("func.func".encode("utf-16"), "save it as UTF-8"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_bad_models(data, message, tmp_path):
    (tmp_path / "bad").write_bytes(data)
    assert message in refusal("partition", "bad", "-o", "out.mlir", cwd=tmp_path)
    assert list(contents(tmp_path)) == [Path("bad")]


def test_an_op_that_tflite_cannot_hold_is_named(tmp_path):
    source = (
        'func.func @f(%a: tensor<f32>) {\n%0 = "my.op"(%a) : (tensor<f32>) -> tensor<f32>\nreturn }'
    )
    assert 'tac.device = "CPU"' in tacctl("partition", "-", "-o", "-", input=source).stdout
    error = refusal("convert", "-", "-o", tmp_path / "out.tflite", input=source)
    assert "<stdin>:2:6: 'my.op': a .tflite file cannot hold this op" in error


def test_the_format_comes_from_the_content(tmp_path):
    want = tacctl("partition", CLASSIFIER, "-o", "-").stdout
    windows = tmp_path / "model.tflite"
    windows.write_text(CLASSIFIER.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert tacctl("partition", windows, "-o", "-").stdout == want
    bytecode = tacctl("convert", CLASSIFIER, "-o", "-", "--format", "mlirbc", text=False).stdout
    assert tacctl("partition", "-", "-o", "-", input=bytecode, text=False).stdout.decode() == want


def test_a_zero_in_a_string_does_not_make_text_binary():
    source = 'func.func @f() attributes {x.y = #x<"a\0b">} { return }'
    assert '#x<"a\0b">' in tacctl("convert", "-", "-o", "-", input=source).stdout


@pytest.mark.parametrize("gap", ["\0", "// a > b\n", '// 5" (\r\n', "// [2]\r"])
def test_what_lies_between_the_tokens_of_an_attribute_changes_nothing(gap):
    def converted(between):
        source = f"""func.func @f(%a: tensor<4x4xf32> loc("a")) {{
          %0 = stablehlo.dot_general %a, %a, contracting_dims = [1] x [0],
              algorithm = <name = "a//b",{between}count = 1>
              : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
          return
        }}"""
        return tacctl("convert", "-", "-o", "-", input=source).stdout

    assert '<name = "a//b", count = 1>' in converted(" ")
    assert converted(gap).split() == converted(" ").split()


def test_a_stored_plan_is_shown_and_replaced(chain, tmp_path):
    first, second = tmp_path / "first.tflite", tmp_path / "second.TFLITE"
    assert "holds no plan" in refusal("show", chain[0])
    printed = tacctl("partition", *chain, "-o", first).stdout
    assert printed.startswith(tacctl("show", first).stdout)
    stored = json.loads(tacctl("show", first, "--json").stdout)
    assert offloaded(stored) == offloaded(plan_of(*chain))
    operators = [op["index"] for p in stored["graphs"][0]["partitions"] for op in p["operators"]]
    assert operators == [0, 1, 2, 3, 4]

    tacctl("partition", first, "-o", second, "--devices", "CPU")
    assert offloaded(json.loads(tacctl("show", second, "--json").stdout)) == []
    assert [entry.name for entry in load(second).metadata] == [b"tac_plan"]


def test_a_plan_of_format_version_1_is_still_read():
    plan = json.loads(tacctl("show", DATA / "plan_v1.mlir", "--json").stdout)
    assert plan["format_version"] == 1 and plan["profile"] == "pixel4"
    assert offloaded(plan) == [("GPU", [0, 1, 2, 3]), ("DSP", [4, 5, 6])]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--devices", "CPU"], "follows this plan if you apply no delegate."),
        (
            ["--devices", "DSP"],
            "if you apply the DSP delegate with max_delegated_partitions=1 (its default).",
        ),
        (
            ["--devices", "GPU"],
            "follows this plan if you apply the GPU delegate with max_delegated_partitions=2.",
        ),
        ([], "Closest is the GPU delegate with max_delegated_partitions=2: predicted 0.114 ms."),
    ],
)
def test_advice_on_stock_delegates(chain, flags, advice, tmp_path):
    assert advice in tacctl("partition", *chain, *flags, "-o", tmp_path / "out.tflite").stdout


def test_composites_are_named_for_their_devices(tmp_path):
    profile = tmp_path / "chip.textproto"
    profile.write_text('inherits: "pixel4" devices { name: "DSP" npu_plugin: true }')
    tacctl("partition", CLASSIFIER, "--profile", profile, "--composites", tmp_path / "out.tflite")
    options = [op.builtinOptions2 for op in load(tmp_path / "out.tflite").subgraphs[0].operators]
    assert [o.name for o in options] == [
        b"odml.cpu_call",
        b"odml.npu_call",
        b"odml.cpu_call",
        b"odml.cpu_call",
    ]
    assert [o.decompositionSubgraphIndex for o in options] == [1, 2, 3, 4]


@pytest.mark.parametrize("profile", ["pixel3", "pixel4"])
def test_a_hexagon_dsp_has_no_npu_plugin(profile, tmp_path):
    flags = ["--profile", profile, "--composites", tmp_path / "out.tflite"]
    assert "no device in use has an NPU plugin" in tacctl("partition", CLASSIFIER, *flags).stderr


def test_a_printed_profile_gives_the_same_plan(tmp_path):
    assert "CPU,GPU,DSP" in tacctl("profiles").stdout
    (tmp_path / "chip.txt").write_text(
        tacctl("profiles", "pixel4").stdout, "utf-8-sig", newline="\r\n"
    )
    assert plan_of(CLASSIFIER, "--profile", tmp_path / "chip.txt") == plan_of(CLASSIFIER)


def test_names_in_a_model_stay_text(tmp_path):
    model = models.chain("TANH", "ABS", "TANH", shape=[1, 1])
    model.main.table.name = "../../up"
    for tensor, name in zip(
        model.main.table.tensors, [b"\x1b[2J{0}", b"../../x", b"../../x", b"\xff/"], strict=True
    ):
        tensor.name, tensor.shapeSignature = name, [-1, 1]
    path, folder = model.save(tmp_path / "model.tflite"), tmp_path / "a" / "b"
    printed = tacctl(
        "partition",
        path,
        "--split",
        folder,
        "--strategy",
        "first-fit",
        "--devices",
        "GPU",
        "--forbid",
        "type:abs=GPU",
    ).stdout
    assert "\x1b" not in printed and "\\x1B[2J{0}" in printed
    assert {p.parent for p in contents(tmp_path)} == {Path(), Path("a/b")}
    steps = json.loads((folder / "manifest.json").read_text())["graphs"][0]["steps"]
    assert [step["outputs"] for step in steps] == [["../../x"], ["../../x_1"], ["\\xFF/"]]


def test_tac_s_filters_layouts_and_runtime_metadata(chain, tmp_path):
    filters = tmp_path / "filters.textproto"
    filters.write_text('tac_filters { op_filter { op_name_pattern: "layer[0-3]" } }')
    assert offloaded(plan_of(*chain, "--filter", filters)) == [("GPU", [4])]
    assert "overwritten" in refusal(
        "partition", *chain, "--filter", filters, "--plan", filters, status=2
    )
    inline = tacctl("partition", *chain, "--layout", "inline", "-o", "-").stdout
    assert 'tac.device = "GPU"' in inline and "call" not in inline
    tacctl("partition", *chain, "-o", tmp_path / "out.tflite", "--rtmeta")
    assert b"GPU" in (tmp_path / "out.rtmeta").read_bytes()
    assert "--rtmeta needs" in refusal("partition", *chain, "-o", "-", "--rtmeta", status=2)


def test_bad_connection_flags(server, tmp_path):
    (tmp_path / "empty").write_text("\n")
    for flags, status, message in [
        (["--token-file", tmp_path / "empty"], 1, "is empty"),
        (["--tls-ca", tmp_path / "absent"], 1, "cannot read"),
        (["--tls-key", tmp_path / "empty"], 2, "go together"),
        (["--timeout", "-1"], 2, "--timeout must be"),
        (["--server-version", "99.0.0", "--retries", "0"], 3, "99.0.0"),
    ]:
        assert message in refusal(
            "partition", CLASSIFIER, "--server", server, *flags, status=status
        )
    flags = ["--server", server, "--server-version", "99.0.0", "--retries", "0"]
    assert "1 of 1 model failed" in refusal("batch", CLASSIFIER, *flags, status=3)
