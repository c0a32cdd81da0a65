"""How tacctl helps at a terminal: examples, suggestions, colour and completion."""

import re
import subprocess

import pytest

from harness import models
from harness.programs import (
    BIN,
    ENVIRONMENT,
    EXAMPLES,
    refusal,
    tacctl,
)
from harness.terminal import on_terminal
from harness.with_onnx import sample, saved

CLASSIFIER = EXAMPLES / "classifier.mlir"


COMMANDS = re.findall(r"^  ([a-z]+)  ", tacctl("--help").stdout, re.MULTILINE)


def test_every_example_in_the_help_runs(tmp_path):
    models.mobilenet_v1().save(tmp_path / "model.tflite")
    models.mobilenet_v1(0.25, 96, True).save(tmp_path / "int8.tflite")
    saved(sample("attention"), tmp_path / "model.onnx")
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
            if not re.search("COMMAND|calibrate|probe|runtime_info|^run |^tune |--adb", example):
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
        (
            "tacctl explain m --gate-",
            ["--gate-latency", "--gate-memory", "--gate-offloaded", "--gate-partitions"],
        ),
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
