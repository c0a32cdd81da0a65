"""`--simplest-within`, and the simpler plan that a summary names."""

import itertools
import json
import math
import random
import re

import pytest

from harness import models
from harness.explaining import explanation_of, ops_of
from harness.profiles import device, write_profile
from harness.programs import offloaded, plan_of, refusal, tacctl
from harness.shared import each_shared

ACCELERATORS = ("GPU", "DSP")


@pytest.fixture
def islands(tmp_path):
    """Flags for a chain with runs of 2, 6 and 2 ops that the GPU takes, in 1,200 us on the CPU.

    A short run saves 38 us there and the long one 434, so the best plan takes 690 us.
    """
    names = ["TANH"] * 2 + ["ABS"] + ["TANH"] * 6 + ["ABS"] + ["TANH"] * 2
    model = models.chain(*names).save(tmp_path / "chain.tflite")
    gpu = device("GPU", ["tanh"], launch_us=150, transfer_us=5)
    return [model, "--profile", write_profile(tmp_path / "chip", gpu)]


def count_of(plan):
    return sum(len(offloaded(plan, graph)) for graph in range(len(plan["graphs"])))


@pytest.mark.parametrize(
    ("share", "partitions", "us"),
    [("0%", 3, 690), ("5%", 3, 690), ("6%", 2, 728), ("12%", 1, 766), ("75%", 0, 1200)],
)
def test_the_share_buys_fewer_partitions(islands, share, partitions, us):
    plan = plan_of(*islands, "--simplest-within", share)
    assert (count_of(plan), plan["predicted_us"]) == (partitions, pytest.approx(us, abs=1))
    assert plan["optimal"] == (partitions == 3) == ("fastest" not in plan)
    assert plan["strategy"] == ("best" if partitions == 3 else "simplest")
    assert plan["lower_bound_us"] == pytest.approx(690, abs=1)


def test_the_summary_names_a_close_plan_and_the_flag_that_gives_it(islands):
    summary = tacctl("partition", *islands).stdout
    assert (
        "A simpler plan, with 1 partition on the GPU that the stock delegate follows, is predicted "
        "to take 11% more time: 0.766 ms.\nTo get it, add --simplest-within 12%." in summary
    )
    summary = tacctl("partition", *islands, "--simplest-within", "12%").stdout
    assert re.search(r"simplest +0.766 ms  this plan", summary)
    assert "The fastest plan, with 3 partitions on the GPU" in summary
    assert "A simpler plan" not in summary


def test_a_plan_that_is_far_slower_is_not_named(islands):
    assert "simpler" not in plan_of(*islands, "--max-partitions", "GPU=1")


def test_constraints_hold(islands):
    plan = plan_of(*islands, "--pin", "index:0=GPU", "--simplest-within", "500%")
    assert offloaded(plan) == [("GPU", [0, 1])]


def test_the_written_model_is_followed_and_its_plan_applies(islands, tmp_path):
    saved, out = tmp_path / "plan.json", tmp_path / "out.tflite"
    flags = ["--simplest-within", "12%", "--plan", saved, "-o", out, "--json"]
    summary = json.loads(tacctl("partition", *islands, *flags).stdout)
    assert summary["delegate_advice"]["follows_plan"]
    assert offloaded(plan_of(*islands, "--apply", saved)) == [("GPU", [3, 4, 5, 6, 7, 8])]


def test_the_explanation_tells_what_simplicity_costs(islands):
    explanation = explanation_of(*islands, "--simplest-within", "12%")
    assert ops_of(explanation)[0]["reason"].endswith("the simplest plan puts it here")
    assert explanation["fixes"][0]["gain_us"] == pytest.approx(76, abs=1)


def test_the_server_gives_the_same_plan(islands, server):
    flags = [*islands, "--simplest-within", "6%"]
    assert plan_of(*flags, "--server", server) == plan_of(*flags)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["0.1"], "'0.1' is not a percentage"),
        (["nan%"], "is not a percentage"),
        (["5%", "--strategy", "delegate"], "neither another strategy"),
        (["5%", "--apply", "plan.json"], "excludes"),
    ],
)
def test_bad_usage(islands, flags, message):
    assert message in refusal("partition", *islands, "--simplest-within", *flags, status=2)


def chain_problem(costs, launches, transfers):
    devices = [{"name": name, "launch_us": us} for name, us in launches.items()]
    graph = {
        "tensors": [{"upload_us": us, "download_us": us} for us in transfers],
        "ops": [{"inputs": [i], "outputs": [i + 1], "cost_us": us} for i, us in enumerate(costs)],
        "outputs": [len(costs)],
    }
    return json.dumps({"devices": [{"name": "CPU"}, *devices], "graphs": [graph]})


def solved(problem, *flags):
    return json.loads(tacctl("solve", "-", *flags, input=problem).stdout)


def test_of_equally_simple_plans_the_one_that_a_delegate_follows_wins():
    # A delegate takes every op that it can, and the last is slower there.
    costs = [{"CPU": 500, "GPU": 90}, {"CPU": 10, "GPU": 15}]
    problem = chain_problem(costs, {"GPU": 0}, [{"GPU": 0}] * 3)
    assert solved(problem)["simpler"] == {
        "predicted_us": 105,
        "partitions": 1,
        "devices": ["GPU"],
        "stock_follows": True,
    }
    assert offloaded(solved(problem, "--simplest-within", "4%")) == [("GPU", [0])]
    assert offloaded(solved(problem, "--simplest-within", "5%")) == [("GPU", [0, 1])]


def fastest_by_count(costs, launches, transfers):
    """Tries every placement of a chain."""
    fastest = {}
    for placement in itertools.product(*costs):
        us, count = sum(own[name] for own, name in zip(costs, placement, strict=True)), 0
        for name, run in itertools.groupby(range(len(costs)), placement.__getitem__):
            if name != "CPU":
                ops = list(run)
                us += launches[name] + transfers[ops[0]][name] + transfers[ops[-1] + 1][name]
                count += 1
        fastest[count] = min(us, fastest.get(count, math.inf))
    return fastest


@pytest.mark.parametrize("seed", range(20))
def test_no_plan_within_the_share_has_fewer_partitions(seed):
    rng = random.Random(seed)
    costs = [
        {"CPU": rng.randint(40, 100)}
        | {name: rng.randint(1, 80) for name in ACCELERATORS if rng.random() < 0.7}
        for _ in range(9)
    ]
    launches = {name: rng.randint(0, 10) for name in ACCELERATORS}
    transfers = [{name: rng.randint(0, 5) for name in ACCELERATORS} for _ in range(10)]
    fastest = fastest_by_count(costs, launches, transfers)
    for percent in (0, 5, 15, 40):
        most_us = min(fastest.values()) * (100 + percent) / 100
        plan = solved(chain_problem(costs, launches, transfers), f"--simplest-within={percent}%")
        assert plan["predicted_us"] <= most_us
        assert count_of(plan) == min(count for count, us in fastest.items() if us <= most_us)
        assert plan["lower_bound_us"] <= min(fastest.values())


@each_shared("models/*.tflite")
def test_the_named_plan_of_a_public_model_can_be_had(path, tmp_path):
    best = plan_of(path)
    simpler = best.get("simpler", {"predicted_us": best["predicted_us"]})
    percent = math.ceil(100 * (simpler["predicted_us"] / best["predicted_us"] - 1))
    flags = [f"--simplest-within={percent}%", "--json", "-o", tmp_path / "out.tflite"]
    summary = json.loads(tacctl("partition", path, *flags).stdout)
    plan, advice = summary["plan"], summary["delegate_advice"]
    assert plan["predicted_us"] <= best["predicted_us"] * (1 + percent / 100 + 1e-9)
    assert count_of(plan) <= simpler.get("partitions", count_of(best))
    if simpler.get("stock_follows") and count_of(plan) == simpler["partitions"]:
        assert advice["follows_plan"] or advice["missing_kernels"]
