"""StableHLO as JAX prints it is partitioned, and JAX reads and runs the result."""

import json

import numpy as np
import pytest

from harness.placement import devices_by_type
from harness.programs import ROOT, plan_of, problem_of, refusal, tacctl
from harness.remote import Remote

HEAVY = ("stablehlo.convolution", "stablehlo.dot_general")


@pytest.fixture(scope="module")
def jax():
    with Remote("harness.with_jax") as remote:
        yield remote


def saved(folder, text):
    (folder / "model.mlir").write_text(text)
    return folder / "model.mlir"


def partitioned(model, *flags):
    return tacctl("partition", model, "-o", "-", *flags).stdout


def assert_same_outputs(jax, text, name):
    original = jax.outputs(jax.lower(name), name)
    for got, want in zip(jax.outputs(text, name), original, strict=True):
        np.testing.assert_array_equal(got, want)


@pytest.mark.parametrize("name", ["cnn", "channels_first", "transformer", "scan", "conditional"])
def test_heavy_ops_are_offloaded_and_outputs_are_the_same(jax, tmp_path, name):
    model = saved(tmp_path, jax.lower(name))
    devices = devices_by_type(model)
    # The CNN's one product is too small to be worth anything.
    heavy = HEAVY[0] if name in ("cnn", "channels_first") else HEAVY[1]
    assert devices[heavy] == {"GPU"}
    result = partitioned(model)
    assert result.count("func.func private @func_") == result.count("func.func private")
    assert result.count("_GPU_FLOAT(%arg0: ") == (2 if name == "conditional" else 1)
    assert_same_outputs(jax, result, name)


def test_a_select_by_a_constant_mask_stays_on_the_host(jax, tmp_path):
    """The GPU delegate claims such an op and fails. The selects in the variances fold away."""
    model = saved(tmp_path, jax.lower("selecting_transformer"))
    ops = problem_of(model)["graphs"][0]["ops"]
    selects = [op for op in ops if op["type"] == "stablehlo.select"]
    assert ["GPU" in op["cost_us"] for op in selects] == [True, False, True]
    assert len(plan_of(model)["delegate_faults"]) == 1
    assert "GPU" in devices_by_type(model)[HEAVY[1]]
    assert_same_outputs(jax, partitioned(model), "selecting_transformer")


@pytest.mark.parametrize("strategy", ["best", "first-fit", "delegate"])
def test_assorted_ops_survive_many_cuts(jax, tmp_path, strategy):
    result = partitioned(saved(tmp_path, jax.lower("assorted")), "--strategy", strategy)
    assert ("_GPU_" in result) == (strategy != "best")
    assert_same_outputs(jax, result, "assorted")


@pytest.mark.parametrize("name", ["transformer", "scan", "assorted"])
def test_every_printed_form_gives_one_problem(jax, tmp_path, name):
    def costs(text):
        graphs = problem_of(saved(tmp_path, text))["graphs"]
        return [[op["cost_us"] for op in graph.get("ops", [])] for graph in graphs]

    short = costs(jax.lower(name))
    assert costs(jax.lower(name, "generic")) == short
    assert costs(jax.lower(name, "locations")) == short


def test_locations_and_bytecode_are_read_back(jax, tmp_path):
    model = saved(tmp_path, jax.lower("assorted", "locations"))
    located = partitioned(model, "--print-locations")
    assert "with_jax.py" in located
    tacctl("partition", model, "-o", tmp_path / "out.mlirbc")
    assert jax.parsed((tmp_path / "out.mlirbc").read_bytes()) == jax.parsed(located)


@pytest.mark.parametrize("name", ["stablehlo_forms", "mhlo"])
def test_short_forms_mean_what_they_do_to_jax(jax, name):
    source = ROOT / "tests" / "lit" / "dialects" / f"{name}.mlir"
    assert jax.parsed(tacctl("convert", source, "-o", "-").stdout) == jax.parsed(source.read_text())


@pytest.mark.parametrize("name", ["cnn", "scan"])
def test_vhlo_is_planned_like_stablehlo_and_still_deserializes(jax, tmp_path, name):
    def plan(model):
        graphs = json.loads(tacctl("partition", model, "--plan", "-").stdout)["graphs"]
        # A fingerprint holds the names of the ops, which differ.
        return [graph | {"fingerprint": None} for graph in graphs]

    plain = plan(saved(tmp_path, jax.lower(name)))
    artifact, text = jax.to_vhlo(jax.lower(name))
    assert plan(saved(tmp_path, text)) == plain
    assert_same_outputs(jax, jax.from_vhlo(partitioned(saved(tmp_path, text))), name)

    (tmp_path / "artifact").write_bytes(artifact)
    assert "print the module as text" in refusal("partition", tmp_path / "artifact")


def test_a_symbolic_batch_is_priced_at_the_given_size(jax, tmp_path):
    def convolutions(*flags):
        ops = problem_of(model, *flags)["graphs"][0]["ops"]
        return [op["cost_us"]["CPU"] for op in ops if op["type"] == HEAVY[0]]

    model = saved(tmp_path, jax.lower_for_any_batch())
    assert devices_by_type(model)[HEAVY[0]] == {"GPU"}
    ratios = np.divide(convolutions("--input-shape", "0=8x224x224x3"), convolutions())
    assert all(7 < ratio <= 8 for ratio in ratios)
    jax.parsed(partitioned(model))


def test_a_constraint_may_name_a_private_function(jax, tmp_path):
    model = saved(tmp_path, jax.lower("cnn"))
    rules = tmp_path / "rules.textproto"
    rules.write_text('pin { device: "CPU" graph: "relu6" type: "stablehlo.minimum" }')
    assert devices_by_type(model, "--constraints", rules)["stablehlo.minimum"] == {"CPU"}
    assert devices_by_type(model)["stablehlo.minimum"] == {"GPU"}
