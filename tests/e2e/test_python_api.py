"""The Python package gives what tacctl gives."""

import html
import json
import os
import pickle
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import pytest

import tac_partitioner as tac
from harness import models
from harness.builder import Model
from harness.devices import XNNPACK, on_device, small_network
from harness.profiles import device, write_profile
from harness.programs import EXAMPLES, ROOT, contents, refusal, tacctl
from harness.python_package import in_scratch  # noqa: F401
from harness.service import Server
from harness.shared import each_shared
from tac_partitioner import options

pytestmark = pytest.mark.usefixtures("in_scratch")
CLASSIFIER = EXAMPLES / "classifier.mlir"


@pytest.fixture
def model():
    return models.mobilenet_v1(0.25, 96).save(Path("model.tflite"))


def test_the_messages_are_those_of_the_protos():
    command = [sys.executable, ROOT / "python/generate_messages.py"]
    wanted = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    written = (ROOT / "python/tac_partitioner/messages.py").read_text()
    assert written == wanted, "see 'After you change' in docs/contributing.md"


@pytest.mark.parametrize("command", ["partition", "optimize", "explain", "compare", "run", "tune"])
def test_each_flag_is_a_keyword_argument(command):
    usage = tacctl(command, "--help").stdout
    flags = re.findall(r"^  (?:-\w,)?--([\w-]+)", usage, re.MULTILINE)
    only_print = {"help", "color", "json", "quiet", "summary"}
    parameters = {"run": {"original"}, "tune": {"output"}}.get(command, set())
    assert {flag.replace("-", "_") for flag in flags} - only_print == parameters | set(
        getattr(options, command.title()).__annotations__
    ), "python/tac_partitioner/options.py is out of date"


@pytest.mark.parametrize(
    ("given", "flags"),
    [
        ({"profile": None, "optimize": False, "pin": {}}, ""),
        (
            {"profile": "galaxy_s25", "devices": ["GPU"], "threads": np.int64(2), "effort": 0},
            "--profile galaxy_s25 --devices GPU --threads 2 --effort 0",
        ),
        (
            {"pin": {"index:0": "GPU"}, "forbid": {"type:conv_2d": ["DSP"]}, "min_ops": "DSP=2"},
            "--pin index:0=GPU --forbid type:conv_2d=DSP --min-ops DSP=2",
        ),
        ({"max_partitions": {"GPU": 0, "DSP": 1}}, "--max-partitions GPU=0,DSP=1"),
        ({"strategy": "first-fit", "optimize": True}, "--strategy first-fit --optimize"),
        ({"simplest_within": "90%"}, "--simplest-within 90%"),
    ],
)
def test_options_mean_what_the_flags_do(given, flags):
    result = tac.partition(CLASSIFIER, **given)
    assert result.json == tacctl("partition", CLASSIFIER, "--json", *flags.split()).stdout
    assert result.summary.to_dict() == json.loads(result.json)
    assert tacctl("partition", CLASSIFIER, *flags.split()).stdout.startswith(f"{result}\n")


@pytest.mark.parametrize("shape", [(64, 8), {0: [64, 8]}, {"0": "64x8"}, "0=64x8", ["0=64x8"]])
def test_a_shape_has_several_forms(shape):
    text = """func.func @main(%x: tensor<?x8xf32>) -> tensor<?x8xf32> {
      %y = "tfl.tanh"(%x) : (tensor<?x8xf32>) -> tensor<?x8xf32>
      return %y : tensor<?x8xf32> }"""
    wanted = tacctl("partition", "-", "--json", "--input-shape", "0=64x8", input=text).stdout
    assert tac.partition(text.encode(), input_shape=shape).json == wanted
    assert tac.partition(text.encode()).json != wanted


@each_shared("models/movenet*.tflite", "models/lyra_q*.tflite")
@pytest.mark.filterwarnings("ignore::tac_partitioner.TacWarning")
def test_messages_lose_nothing_of_public_models(path):
    explained = tac.explain(path, profile="galaxy_s25", optimize=True)
    assert explained.explanation.to_dict() == json.loads(explained.json)
    partitions = explained.plan.graphs[0].partitions
    assert {type(partition.predicted_us) for partition in partitions} == {float}


def test_a_field_of_a_later_release_is_ignored():
    plan = tac.Plan.from_dict({"predicted_us": "Infinity", "joules": 1, "graphs": [{}]})
    assert plan == tac.Plan(predicted_us=float("inf"), graphs=[tac.Plan.Graph()])
    assert plan != tac.Plan() and eval(repr(plan), {"Plan": tac.Plan, "inf": np.inf}) == plan


def test_files_are_tacctls_whether_written_at_once_or_later(model, server):
    def files(folder):
        names = {"output": "out.tflite", "plan": "plan.json", "split": "split", "report": "r.html"}
        return {flag: Path(folder, name) for flag, name in names.items()}

    flags = [f"--{flag}={path}" for flag, path in files("cli").items()]
    printed = tacctl("partition", model, "--json", "--profile=pixel3", *flags).stdout
    at_once = tac.partition(model, profile="pixel3", **files("at_once"))
    later = tac.partition(model, profile="pixel3").save(**files("later"))
    remote = tac.partition(model, profile="pixel3", server=server).save(**files("remote"))
    for folder, result in {"at_once": at_once, "later": later, "remote": remote}.items():
        assert contents(Path(folder)) == contents(Path("cli"))
        assert (result.json, result.path) == (printed, Path(folder, "out.tflite").absolute())
        assert result.summary.delegate_advice.follows_plan
    assert at_once.report_html() == Path("cli/r.html").read_text()


@pytest.mark.parametrize("kind", [bytes, bytearray, memoryview])
def test_bytes_are_standard_input(model, kind):
    data = model.read_bytes()
    tacctl("partition", "-", "-o", "cli.tflite", "--report", "cli.html", input=data, text=False)
    result = tac.partition(kind(data))
    # A shorter model must not meet the end of the last one.
    assert tac.partition(CLASSIFIER.read_bytes()).plan == tac.partition(CLASSIFIER).plan
    assert result.to_bytes() == Path("cli.tflite").read_bytes()
    assert result.report_html() == Path("cli.html").read_text()
    assert b"tac.device" in result.to_bytes("mlir")


def test_a_pipe_is_read_once():
    with subprocess.Popen(["cat", CLASSIFIER], stdout=subprocess.PIPE) as cat:
        result = tac.partition(f"/dev/fd/{cat.stdout.fileno()}")
    assert result.to_bytes().decode() == tacctl("partition", CLASSIFIER, "-o", "-").stdout


def test_a_descriptor_of_this_process_is_read():
    with CLASSIFIER.open() as file:
        assert tac.partition(f"/dev/fd/{file.fileno()}").plan == tac.partition(CLASSIFIER).plan


@pytest.mark.parametrize(
    "name", ["-", "--json", "@list", "[a,b]", "++", "run", "a b\n'\"$(x)=é", os.fsdecode(b"\xff")]
)
def test_any_name_is_a_path(name):
    wanted = tac.partition(CLASSIFIER)
    Path("list").write_text("--version\n")
    Path(name).write_bytes(CLASSIFIER.read_bytes())
    assert tac.partition(name).plan == wanted.plan
    (entry,) = tac.compare(name, profiles="pixel4").entries
    assert entry.predicted_us == wanted.plan.predicted_us
    Path(name).unlink()
    tac.partition(CLASSIFIER, plan=name)
    assert tac.partition(CLASSIFIER, apply=name).plan.graphs == wanted.plan.graphs


def test_a_path_object_is_never_a_built_in_profile():
    write_profile(Path("pixel3"), device("NPU", ["*"]))
    for profile, devices in ((Path("pixel3"), ["CPU", "NPU"]), ("pixel3", ["CPU", "GPU", "DSP"])):
        assert tac.explain(CLASSIFIER, profile=profile).explanation.devices == devices


def test_a_result_is_the_next_functions_model():
    source = Model()
    g = source.main
    x = g.op("TANH", [g.input([1, 8])])
    g.returns(g.op("ABS", [g.reshape(g.reshape(x, [2, 4]), [8])]))
    model = source.save(Path("model.tflite"))
    printed = tacctl("optimize", model, "-o", "cli.tflite").stdout
    optimized = tac.optimize(model)
    assert optimized.text == printed and optimized.rows()[0]["count"] > 0
    assert optimized.optimization.after.ops < optimized.optimization.before.ops
    saved = optimized.save("new.tflite", verify=True)
    assert saved.path.read_bytes() == Path("cli.tflite").read_bytes()
    assert tac.partition(optimized).plan == tac.partition(saved).plan != tac.partition(model).plan


def test_rows_are_flat_and_add_up():
    result, explained = tac.partition(CLASSIFIER), tac.explain(CLASSIFIER)
    compared = tac.compare(CLASSIFIER.read_bytes(), result, profiles=["pixel4", "pixel3"])
    for rows in (result.rows(), explained.rows(), compared.rows()):
        assert {type(v) for row in rows for v in row.values()} <= {
            str,
            int,
            float,
            bool,
            type(None),
        }
    total = result.plan.predicted_us
    assert sum(row["predicted_us"] for row in result.rows()) == pytest.approx(total)
    assert len(explained.rows()) == sum(row["ops"] for row in result.rows())
    assert all(row["cost_us"] == row[row["device"] + "_us"] for row in explained.rows())
    assert [(row["model"], row["predicted_us"]) for row in compared.rows()[:2]] == [
        ("model_0.mlir", pytest.approx(total)),
        ("model_1.mlir", pytest.approx(total)),
    ]


def test_explain_and_compare_print_what_tacctl_does():
    for result, words in (
        (tac.explain(CLASSIFIER, op="conv"), ["explain", CLASSIFIER, "--op=conv"]),
        (compared := tac.compare(CLASSIFIER), ["compare", CLASSIFIER]),
    ):
        assert result.text == tacctl(*words).stdout
        assert result.json == tacctl(*words, "--json").stdout
    assert [entry.to_dict() for entry in compared.entries] == json.loads(compared.json)


def test_a_notebook_gets_the_report_in_a_frame_and_text_as_text():
    model = Path("<img src=x>.mlir")
    model.write_bytes(CLASSIFIER.read_bytes())
    result = tac.explain(model)
    result.save(report="report.html")
    frame = re.fullmatch(r'<iframe srcdoc="([^"<]*)" sandbox=.*</iframe>', result._repr_html_())
    assert html.unescape(frame[1]) == Path("report.html").read_text()
    assert "&lt;img" in tac.compare(model, CLASSIFIER, profiles="pixel4")._repr_html_()


@pytest.mark.parametrize(
    ("model", "given", "error", "status"),
    [
        ("missing.tflite", {}, tac.InputError, 1),
        (".", {}, tac.InputError, 1),
        (CLASSIFIER, {"profile": "pixel"}, tac.InputError, 1),
        (CLASSIFIER, {"strategy": "firstfit"}, tac.UsageError, 2),
        (CLASSIFIER, {"trip_count": -1}, tac.UsageError, 2),
        (CLASSIFIER, {"gate_latency": ""}, tac.UsageError, 2),
        (CLASSIFIER, {"gate_latency": "1us"}, tac.CheckError, 4),
    ],
)
def test_errors_have_tacctls_messages(model, given, error, status):
    flags = [word for key, own in given.items() for word in ("--" + key.replace("_", "-"), own)]
    with pytest.raises(error) as raised:
        tac.partition(model, **given)
    assert f"tacctl: error: {raised.value}\n" == refusal("partition", model, *flags, status=status)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (type(copy), str(copy)) == (error, str(raised.value))
    assert (copy.result and copy.result.plan) == (
        tac.partition(CLASSIFIER).plan if error is tac.CheckError else None
    )


def test_a_failed_comparison_keeps_its_other_rows():
    with pytest.raises(tac.InputError, match="1 of 2 profiles failed") as raised:
        tac.compare(CLASSIFIER, profiles=["nokia", "pixel4"])
    bad, good = raised.value.result.entries
    assert "nokia" in bad.error and good.predicted_us > 0
    assert len(raised.value.result.rows()) == 2


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: tac.partition(CLASSIFIER, profil="x"), TypeError, "did you mean 'profile'"),
        (lambda: tac.partition(CLASSIFIER, output=True), TypeError, "output cannot be"),
        (lambda: tac.partition(CLASSIFIER, devices={"GPU"}), TypeError, "of the type set"),
        (lambda: tac.partition(3), TypeError, "not of the type int"),
        (lambda: tac.partition("a\0b"), ValueError, "null"),
        (lambda: tac.partition(CLASSIFIER, plan="a\0b"), ValueError, "null"),
        (lambda: tac.partition(b"\x89PNG"), tac.InputError, "<stdin>"),
        (lambda: tac.partition(CLASSIFIER).save(), tac.UsageError, "no file"),
        (lambda: tac.partition(CLASSIFIER).save("a.mlir", devices="GPU"), TypeError, "only files"),
    ],
)
def test_bad_arguments(call, error, message):
    with pytest.raises(error, match=message):
        call()
    assert os.listdir() == []


@pytest.mark.parametrize("changed", ["model.tflite", "chip"])
def test_nothing_is_saved_from_an_input_that_has_changed(model, changed):
    result = tac.partition(model, profile=write_profile(Path("chip"), device("GPU", ["*"])))
    Path(changed).write_bytes(Path(changed).read_bytes() + b"\n")
    with pytest.raises(tac.InputError, match=f"{changed}' has changed"):
        result.save("out.tflite")
    assert not Path("out.tflite").exists() and result._repr_html_().startswith("<pre>")


def test_a_warning_is_given_once_and_points_at_the_caller():
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        result = tac.partition(CLASSIFIER, composites="a.tflite")
        result.save(composites="b.tflite")
    (warning,) = given
    assert (warning.category, warning.filename) == (tac.TacWarning, __file__)
    assert result.warnings == result.summary.warnings == [str(warning.message)]


def test_saving_warns_if_the_files_need_another_plan():
    g = Model().main
    x = models.add_accumulator(g, "sum", g.input([1, 8]))
    g.returns(models.add_accumulator(g, "sum", g.op("TANH", [x])))
    chip = write_profile(Path("chip"), device("GPU", ["tanh"]))
    result = tac.partition(g.model.save(Path("model.tflite")), profile=chip)
    with pytest.warns(tac.TacWarning, match="another plan"):
        saved = result.save(split="pieces")
    assert saved.plan.predicted_us > result.plan.predicted_us
    assert "TANH" not in saved.text and len(saved.rows()) == 1


def test_a_server_gets_the_call_and_its_loss_is_an_error():
    with Server() as own:
        remote = tac.explain(CLASSIFIER.read_bytes(), server=own.address)
        assert remote.json == tac.explain(CLASSIFIER.read_bytes()).json
        assert own.workers() and any("Partition" in str(line) for line in own.log())
    with pytest.raises(tac.ServerError):
        tac.partition(CLASSIFIER, server=own.address, retries=0)


def test_a_plan_is_run_and_checked():
    original = models.chain("ABS", "TANH").save(Path("chain.tflite"))
    planned = tac.partition(original, profile=XNNPACK[1], pin={"index:0": "XNNPACK"})
    ran = tac.run(planned, original=original.read_bytes(), runs=2)
    assert ran.report.followed_plan and ran.report.outputs_match and ran.report.median_us > 0
    assert ran.rows()[0]["device"] == "XNNPACK" and "The plan was followed" in str(ran)
    other = models.chain("ABS", "NEG").save(Path("other.tflite"))
    with pytest.raises(tac.CheckError) as raised:
        tac.run(planned, original=other, check=True)
    planned.save("out.tflite")
    printed = on_device("run", "out.tflite", "--original", other, "--check", "--json", status=4)
    assert raised.value.result.json == printed.stdout


def test_litert_is_that_of_this_python_although_another_is_on_the_path(monkeypatch):
    monkeypatch.delenv("TAC_RUNTIME")
    monkeypatch.setenv("PATH", os.defpath)
    planned = tac.partition(models.chain("ABS").save(Path("m.tflite")), devices="CPU")
    assert tac.run(planned, check=True).report.outputs_match


def test_tuning_reports_progress_and_can_be_repeated():
    lines = []
    model = small_network().save(Path("model.tflite")).read_bytes()
    tuned = tac.tune(model, "out.tflite", profile=XNNPACK[1], runs=3, progress=lines.append)
    assert lines[0].startswith("[") and "<- kept" in str(tuned)
    assert sorted(os.listdir()) == ["model.tflite", "out.measurements.json", "out.tflite"]
    assert tuned.measurements_path.name == "out.measurements.json"
    assert tuned.to_bytes() == tuned.path.read_bytes()
    placed = [own.device for graph in tuned.measurements.plan.graphs for own in graph.partitions]
    assert [row["device"] for row in tuned.rows()] == placed
