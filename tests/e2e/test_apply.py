"""A saved or edited plan is checked against the model, and then applied."""

import json

import pytest

from harness import models
from harness.builder import Model
from harness.explaining import blocked_chain, explanation_of, ops_of
from harness.profiles import device, write_profile
from harness.programs import EXAMPLES, contents, offloaded, plan_of, refusal, tacctl
from harness.running import Reference, check_forms, write_forms
from harness.shared import SHARED, each_shared, needs_shared

CLASSIFIER = EXAMPLES / "classifier.mlir"


def write_plan(folder, *partitions, **fields):
    """A plan with nothing but devices and ops, as a user would type it."""
    graph = {"partitions": [{"device": name, "ops": ops} for name, ops in partitions]}
    (folder / "plan.json").write_text(json.dumps({"graphs": [graph]} | fields))
    return folder / "plan.json"


def check_round_trip(folder, model, outputs, found_by=(), applied_by=()):
    for name, flags in (("found", found_by), ("applied", ["--apply", "../found/p", *applied_by])):
        (folder / name).mkdir()
        tacctl("partition", model, *outputs, "--plan", "p", *flags, cwd=folder / name)
    assert contents(folder / "applied") == contents(folder / "found")


@pytest.mark.parametrize("outputs", [["-o", "m.mlir"], ["-o", "m.tflite"], ["--split", "split"]])
@pytest.mark.parametrize("flags", [[], ["--strategy", "delegate"], ["--profile", "galaxy_s24"]])
def test_a_saved_plan_gives_the_same_files(outputs, flags, tmp_path):
    check_round_trip(tmp_path, CLASSIFIER, outputs, flags)


@each_shared("models/conformer*.tflite", "models/nested_while.tflite", "models/toy_llm*.tflite")
def test_a_public_model_s_plan_gives_the_same_files(path, tmp_path):
    check_round_trip(tmp_path, path, ["-o", "m.tflite", "--signatures", "s.tflite"])


@needs_shared
def test_a_released_plan_applies():
    stored = SHARED / "released/641feb2/plan.json"
    plan = plan_of(SHARED / "models/resnet8_cifar_int8.tflite", "--apply", stored)
    assert offloaded(plan) == offloaded(json.loads(stored.read_text()))


def test_an_edited_plan_is_followed_and_predicted_afresh(tmp_path, server):
    flags = blocked_chain(tmp_path)
    edited = write_plan(
        tmp_path, ("gpu", [0]), ("CPU", [1, 2]), ("CPU", [3, 4, 5, 6]), optimal=True
    )
    plan = plan_of(*flags, "--apply", edited)
    assert offloaded(plan) == [("GPU", [0])] and len(plan["graphs"][0]["partitions"]) == 2
    assert plan["predicted_us"] == pytest.approx(161 + 600, abs=0.5)
    assert (plan["strategy"], plan["optimal"]) == ("applied", False)
    assert plan["lower_bound_us"] == plan_of(*flags)["predicted_us"]
    assert plan_of(*flags, "--apply", edited, "--server", server) == plan
    forms = write_forms(flags[0], tmp_path / "out", *flags[1:], "--apply", edited)
    check_forms(Reference(flags[0]), forms)

    explanation = explanation_of(*flags, "--apply", edited)
    assert explanation["format_version"] == 1
    assert "the applied plan puts it here" in ops_of(explanation)[1]["reason"]
    assert [fix["description"] for fix in explanation["fixes"]] == ["with the strategy 'best'"]


REST = ("CPU", [2, 3, 4, 5, 6])


@pytest.mark.parametrize(
    ("partitions", "flags", "message"),
    [
        ([("GPU", [0]), REST], [], "op 1 is in no partition"),
        ([("GPU", [0, 1, 1]), REST], [], "op 1 is placed twice"),
        ([("GPU", [1, 0]), REST], [], "op 1 runs before op 0"),
        ([("GPU", [0, 1, 7]), REST], [], "partition 0: there is no op 7: the graph has 7 ops"),
        ([("GPU", []), REST], [], "partition 0: it has no ops"),
        ([("GUP", [0, 1]), REST], [], "partition 0: unknown device 'GUP'"),
        ([("GPU", [0, 1, 2])], [], "GPU cannot run op 2 (abs) of graph 'main': it has no kernel"),
        ([("GPU", [0, 1]), REST], ["--devices", "CPU"], "GPU is not among the devices to use"),
        ([("GPU", [0, 1]), REST], ["--forbid", "index:1=GPU"], "constraint: forbid index 1 on GPU"),
        ([("GPU", [0, 1]), REST], ["--min-ops", "GPU=3"], "has 2 ops, and needs 3"),
    ],
)
def test_a_plan_that_does_not_fit_is_refused(partitions, flags, message, tmp_path, server):
    plan, out = write_plan(tmp_path, *partitions), tmp_path / "out.tflite"
    command = ["partition", *blocked_chain(tmp_path), "--apply", plan, "-o", out, *flags]
    assert message in refusal(*command) and message in refusal(*command, "--server", server)
    assert not out.exists()


def test_a_plan_is_tied_to_its_model_and_profile(tmp_path):
    flags, plan = blocked_chain(tmp_path, ["*"]), tmp_path / "plan.json"
    tacctl("partition", *flags, "--plan", plan)
    other = models.chain(*["TANH"] * 7).save(tmp_path / "other.tflite")
    assert "made for another model" in refusal("partition", other, *flags[1:], "--apply", plan)
    assert "give its file with --profile" in refusal("partition", flags[0], "--apply", plan)
    for more in (["--strategy", "first-fit"], ["--plan", plan]):
        refusal("partition", *flags, "--apply", plan, *more, status=2)
    later = write_plan(tmp_path, ("CPU", list(range(7))), format_version=2)
    assert "format version 2" in refusal("partition", *flags, "--apply", later)


def test_the_operators_of_a_rewrite_keep_their_op_s_identity(tmp_path):
    model = Model()
    g = model.main
    x = g.op("TANH", [g.input([1, 8])])
    g.returns(g.op("TANH", [g.binary("SUB", x, g.input([1, 8]))]))
    gpu = device("GPU", ["tanh", "add", "mul"], extra="rewrites: REWRITE_SUB_TO_ADD")
    flags = ["--profile", write_profile(tmp_path / "chip", gpu), "-o", tmp_path / "out.tflite"]
    tacctl("partition", model.save(tmp_path / "m.tflite"), *flags)
    stored = json.loads(tacctl("show", tmp_path / "out.tflite", "--json").stdout)
    (partition,) = stored["graphs"][0]["partitions"]
    assert [(o["index"], o["op"]) for o in partition["operators"]] == [
        (0, 0),
        (1, 1),
        (2, 1),
        (3, 2),
    ]
