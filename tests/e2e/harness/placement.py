"""Reads a plan together with its problem."""

from collections import defaultdict

from harness.programs import plan_of, problem_of


def devices_by_type(model, *flags):
    """For each op type, the devices that the plan gives its ops."""
    devices = defaultdict(set)
    graphs = zip(problem_of(model, *flags)["graphs"], plan_of(model, *flags)["graphs"], strict=True)
    for graph, plan in graphs:
        for partition in plan["partitions"]:
            for op in partition["ops"]:
                devices[graph["ops"][op]["type"]].add(partition["device"])
    return dict(devices)
