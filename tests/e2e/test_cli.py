"""tacctl as its users meet it: flags, messages, exit statuses and output files."""

import gzip
import json
import re
import resource
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from harness import models
from harness.builder import load
from harness.profiles import device, write_profile
from harness.programs import (
    BIN,
    ENVIRONMENT,
    EXAMPLES,
    contents,
    offloaded,
    plan_of,
    refusal,
    tacctl,
)
from harness.running import WholeModel, run_primary
from harness.terminal import on_terminal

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
        (["-o", "out.onnx"], 2, "must end in .mlir, .mlirbc or .tflite"),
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
    tacctl("partition", CLASSIFIER, "--composites", tmp_path / "out.tflite")
    options = [op.builtinOptions2 for op in load(tmp_path / "out.tflite").subgraphs[0].operators]
    assert [o.name for o in options] == [
        b"odml.cpu_call",
        b"odml.npu_call",
        b"odml.cpu_call",
        b"odml.cpu_call",
    ]
    assert [o.decompositionSubgraphIndex for o in options] == [1, 2, 3, 4]


PROBLEM = {
    "devices": [{"name": "CPU"}, {"name": "GPU", "launch_us": 900}],
    "graphs": [
        {
            "tensors": [{"upload_us": {"GPU": 40}}, {"download_us": {"GPU": 25}}, {}],
            "ops": [
                {"inputs": [1], "outputs": [2], "cost_us": {"CPU": 30}},
                {"inputs": [0], "outputs": [1], "cost_us": {"CPU": 5000, "GPU": 700}},
            ],
            "outputs": [2],
        }
    ],
}


def test_solve_reads_plain_and_gzipped_problems(tmp_path):
    plan = json.loads(tacctl("solve", "-", input="\ufeff" + json.dumps(PROBLEM, indent=1)).stdout)
    assert (plan["predicted_us"], plan["optimal"], offloaded(plan)) == (1695, True, [("GPU", [1])])
    (tmp_path / "p.gz").write_bytes(gzip.compress(json.dumps(PROBLEM).encode()))
    assert json.loads(tacctl("solve", tmp_path / "p.gz").stdout) == plan


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"inputs": [0]', '"inputs": [2]', "is on a cycle"),
        ('"inputs": [0]', '"inputs": [7]', "op 1: inputs holds 7"),
        ('"outputs": [1]', '"outputs": [2]', "both produce tensor 2"),
        ('"CPU": 30', '"TPU": 30', "op 0: cost_us names the unknown device 'TPU'"),
        ('"CPU": 30', '"CPU": -30', "must be from 0"),
        ('"CPU": 30', '"CPU": "NaN"', "must be from 0"),
        ('"CPU": 30', "", "no device can run it"),
        ("launch_us", "lunch_us", "lunch_us"),
        ('"graphs": [', '"graphs": ', "not valid JSON"),
    ],
)
def test_bad_problems(old, new, message):
    assert message in refusal("solve", "-", input=json.dumps(PROBLEM).replace(old, new))


def test_solve_names_the_limit_that_cannot_hold():
    text = json.dumps(PROBLEM).replace('"CPU": 5000, ', "")
    text = text.replace('"launch_us": 900', '"min_ops": 2, "max_partitions": 5')
    assert refusal("solve", "-", input=text).endswith(": at least 2 ops in each partition on GPU\n")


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


def test_the_input_is_never_overwritten(tmp_path):
    path = models.chain("TANH").save(tmp_path / "func_0_CPU_FLOAT.tflite")
    (tmp_path / "link.tflite").symlink_to(path)
    before = contents(tmp_path)
    for flags in (
        ["-o", path],
        ["-o", tmp_path / "link.tflite"],
        ["--plan", path],
        ["--split", tmp_path],
    ):
        assert "would be overwritten" in refusal("partition", path, *flags, status=2)
    assert contents(tmp_path) == before


def test_a_failed_write_changes_nothing(tmp_path):
    (tmp_path / "old.tflite").write_text("an earlier result")
    flags = [
        "--plan",
        tmp_path / "plan.json",
        "-o",
        tmp_path / "old.tflite",
        "--split",
        tmp_path / "new",
    ]

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    assert "File too large" in refusal("partition", CLASSIFIER, *flags, preexec_fn=limit_file_size)
    assert "No space left" in refusal("partition", CLASSIFIER, *flags, "--signatures", "/dev/full")
    assert [path.name for path in tmp_path.iterdir()] == ["old.tflite"]
    assert (tmp_path / "old.tflite").read_text() == "an earlier result"


def test_a_kill_in_mid_write_leaves_nothing(tmp_path):
    (tmp_path / "model.mlir").write_text(models.two_layers(30_000))
    command = [BIN / "tacctl", "partition", "model.mlir", "-o", "out.tflite", "--plan", "plan.json"]
    with subprocess.Popen(command, cwd=tmp_path) as process:
        counters = Path(f"/proc/{process.pid}/io")
        while process.poll() is None and int(counters.read_text().split()[3]) < 10**7:
            time.sleep(0.001)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert [path.name for path in tmp_path.iterdir()] == ["model.mlir"]


def test_a_model_above_2_gb_is_stored_by_offset_and_runs(tmp_path):
    size, large, out = 16_600, tmp_path / "large.tflite", tmp_path / "out.tflite"
    try:
        tacctl("convert", "-", "-o", large, input=models.two_layers(size))
        tacctl("partition", large, "-o", out)
        assert out.stat().st_size > 2**31
        interpreter = Interpreter(
            str(out), experimental_op_resolver_type=OpResolverType.BUILTIN_REF
        )
        (result,) = run_primary(interpreter, [np.eye(1, size, size - 1, np.float32)])
        np.testing.assert_array_equal(result, np.full((1, size), 2.0 * size))
    finally:
        large.unlink(missing_ok=True)
        out.unlink(missing_ok=True)


COMMANDS = re.findall(r"^  ([a-z]+)  ", tacctl("--help").stdout, re.MULTILINE)


def test_every_example_in_the_help_runs(tmp_path):
    models.mobilenet_v1().save(tmp_path / "model.tflite")
    (tmp_path / "models").mkdir()
    models.chain("TANH").save(tmp_path / "models" / "a.tflite")
    (tmp_path / "models.txt").write_text("model.tflite\n")
    flags = ["--plan=old.json", "--problem=problem.json", "-o", "out.tflite"]
    tacctl("partition", "model.tflite", *flags, cwd=tmp_path)
    tacctl("partition", "model.tflite", "--plan=new.json", cwd=tmp_path)
    assert len(COMMANDS) >= 12
    for command in ["", *COMMANDS]:
        examples = re.findall(r"^  tacctl (.*)", tacctl(*command.split(), "--help").stdout, re.M)
        assert examples
        for example in examples:
            # These need measurements or a device, and have tests of their own.
            if not re.search("COMMAND|calibrate|probe|runtime_info", example):
                words = example.partition(" > ")[0].split()
                assert tacctl(*words, status=None, cwd=tmp_path).returncode in (0, 4), example
    assert re.fullmatch(r"\d+\.\d+\.\d+\n", tacctl("--version").stdout)


@pytest.mark.parametrize(
    ("words", "status", "suggestion"),
    [
        (["explian", CLASSIFIER], 2, "unknown command 'explian'; did you mean 'explain'?"),
        (["partition", CLASSIFIER, "--reprot=r"], 2, "flag '--reprot'; did you mean '--report'?"),
        (["convert", CLASSIFIER, "--ouput", "x"], 2, "did you mean '--output'?"),
        (["partition", CLASSIFIER, "--profile", "pixel5"], 1, "did you mean 'pixel3' or 'pixel4'?"),
        (["partition", CLASSIFIER, "--devices", "DPS"], 1, "the devices of 'pixel4' are"),
        (["partition", CLASSIFIER, "--devices", "GPUs"], 1, "did you mean 'GPU'?"),
        (["partition", CLASSIFIER, "--strategy", "firstfit"], 2, "did you mean 'first-fit'?"),
        (["partition", CLASSIFIER, "--pin", "type:sofmax=CPU"], 1, "did you mean 'softmax'?"),
        (["partition", CLASSIFIER, "--layout", "inlined"], 2, "did you mean 'inline'?"),
        (["profiles", "galaxy-s24"], 1, "did you mean 'galaxy_s24'?"),
    ],
)
def test_mistyped_names(words, status, suggestion):
    assert suggestion in refusal(*words, status=status)


def test_a_name_that_is_near_none_gets_no_suggestion():
    assert "did you mean" not in refusal("frobnicate", status=2)


def test_colour_only_on_a_terminal():
    plain = tacctl("explain", CLASSIFIER).stdout
    assert "\x1b" not in plain
    for coloured in (
        on_terminal("explain", CLASSIFIER),
        tacctl("explain", CLASSIFIER, "--color", "always").stdout,
    ):
        assert "\x1b[" in coloured and re.sub("\x1b\\[[0-9;]*m|\r", "", coloured) == plain
    assert "\x1b" not in on_terminal("explain", CLASSIFIER, NO_COLOR="1")
    assert "\x1b" not in on_terminal("explain", CLASSIFIER, TERM="dumb")
    assert "\x1b" not in on_terminal("explain", CLASSIFIER, "--color=never")
    assert "\x1b" not in on_terminal("explain", CLASSIFIER, "--json")


# Each asks the shell's script for the completions of the line $1. Bash and zsh complete only in
# their line editors, so the variables that those would set are set here.
COMPLETERS = {
    "bash": """source <(tacctl completion bash); read -ra COMP_WORDS <<< "$1."
      COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); word=${COMP_WORDS[-1]%.}
      $(complete -p tacctl | grep -o _tacctl) tacctl "$word"; printf '%s\\n' "${COMPREPLY[@]}" """,
    "zsh": """compdef() { completer=$1 }; compadd() { shift; print -l -- $@ }; _files() { }
      source <(tacctl completion zsh); words=("${(@s: :)1}"); CURRENT=$#words; $completer""",
    "fish": "tacctl completion fish | source; complete -C $argv[2]",
}


@pytest.mark.parametrize("shell", COMPLETERS)
@pytest.mark.parametrize(
    ("line", "want"),
    [
        ("tacctl co", ["compare", "completion", "convert"]),
        ("tacctl explain m --gate-", ["--gate-latency", "--gate-offloaded", "--gate-partitions"]),
        ("tacctl partition --profile pix", ["pixel3", "pixel4"]),
        ("tacctl solve --strategy ", ["best", "delegate", "first-fit"]),
        ("tacctl batch --devices GPU,D", ["GPU,DSP"]),
        ("tacctl explain --color=n", ["--color=never"]),
        ("tacctl partition --quiet ", []),
    ],
)
def test_completion(shell, line, want, tmp_path):
    (tmp_path / "empty").mkdir()
    result = subprocess.run(
        [shell, "-c", COMPLETERS[shell], shell, line],
        env=ENVIRONMENT | {"PATH": f"{BIN}:/usr/bin:/bin", "HOME": str(tmp_path)},
        cwd=tmp_path / "empty",
        capture_output=True,
        text=True,
    )
    assert (sorted(result.stdout.split()), result.stderr) == (want, "")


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
