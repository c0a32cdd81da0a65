"""The numbers of the worked example in docs/search.md, against `tacctl solve`."""

import json
import re

from harness.programs import EXAMPLES, ROOT, tacctl

PROBLEM = (EXAMPLES / "five_ops.problem.json").read_text()
PAGE = (ROOT / "docs" / "search.md").read_text()
OPS = "ABCDE"


def solve(problem, *flags):
    return json.loads(tacctl("solve", "-", *flags, input=problem).stdout)


def notation(plan):
    def written(partition):
        ops = " ".join(OPS[op] for op in partition["ops"])
        return f"[{ops}]" if partition["device"] == "GPU" else ops

    return " ".join(map(written, plan["graphs"][0]["partitions"]))


def cost_of(placed):
    """Solves the graph of just these ops, with each pinned to its partition."""
    problem = json.loads(PROBLEM)
    graph = problem["graphs"][0]
    pinned = []
    for number, part in enumerate(re.findall(r"\[.*?\]|\w", placed)):
        device = "GPU" if part.startswith("[") else "CPU"
        for name in re.findall(r"\w", part):
            op = graph["ops"][OPS.index(name)]
            pinned.append(op | {"cost_us": {device: op["cost_us"][device]}})
            if device == "GPU":
                pinned[-1]["group"] = {"GPU": number}
    graph["ops"] = pinned
    return solve(json.dumps(problem))["predicted_us"]


def test_each_strategy_gives_the_plan_and_latency_of_its_row():
    rows = re.findall(r"^\| `([a-z-]+)` \| `(.*?)` \| (\d+) \|", PAGE, re.MULTILINE)
    assert len(rows) == 4
    for strategy, placed, us in rows:
        flags = ["--strategy", strategy]
        if strategy != "host-only":
            plan = solve(PROBLEM, *flags)
            assert (notation(plan), plan["predicted_us"]) == (placed, int(us))
        assert cost_of(placed) == int(us)


def test_each_state_has_the_cost_of_its_row():
    rows = re.findall(r"^\| [A-E] \| `(.*?)` \| (\d+) \|", PAGE, re.MULTILINE)
    assert len(rows) == 12
    assert [cost_of(placed) for placed, _ in rows] == [int(us) for _, us in rows]


def test_the_picture_shows_the_problem_and_its_optimal_plan():
    picture = (ROOT / "docs" / "search-example.svg").read_text()
    plan = solve(PROBLEM)
    assert plan["optimal"] and f"takes {plan['lower_bound_us']} us" in picture
    partitions = [(p["device"], str(p["predicted_us"])) for p in plan["graphs"][0]["partitions"]]
    assert re.findall(r">(\w+): (\d+) us<", picture) == partitions
    ops = json.loads(PROBLEM)["graphs"][0]["ops"]
    costs = [(device, str(us)) for op in ops for device, us in op["cost_us"].items()]
    assert re.findall(r">([CG]PU) (\d+)<", picture) == costs
