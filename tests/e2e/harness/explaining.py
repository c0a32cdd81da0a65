"""Explanations, and a small model and chip whose explanation is easy to foresee."""

import json

from harness import models
from harness.profiles import device, write_profile
from harness.programs import tacctl

HOSTILE = "</script><img src=x onerror=alert(1)>"


def explanation_of(model, *flags):
    return json.loads(tacctl("explain", model, "--json", *flags).stdout)


def ops_of(explanation):
    return [op for graph in explanation["graphs"] for op in graph["ops"]]


def choice_of(op, name):
    return next(choice for choice in op["choices"] if choice["device"] == name)


def blocked_chain(folder, gpu_ops=("tanh",)):
    """Flags for seven ops. Each takes 100 us on the CPU. The GPU takes 1, and 150 to launch.

    The plan is GPU 0-1, CPU 2-3, GPU 4-5, CPU 6.
    """
    names = ["TANH", "TANH", "ABS", "NEG", "TANH", "TANH", "ABS"]
    model = models.chain(*names).save(folder / "chain.tflite")
    gpu = device("GPU", gpu_ops, launch_us=150, transfer_us=5)
    return [model, "--profile", write_profile(folder / "chip", gpu)]
