"""Runs `tacctl run` and `tacctl tune` on the LiteRT of the tests' own environment."""

import importlib.util
import json
import random
from pathlib import Path

import numpy as np
import pytest

from harness import models
from harness.builder import Model, weights
from harness.programs import ENVIRONMENT, EXAMPLES, ROOT, plan_of, problem_of, tacctl

LITERT = Path(importlib.util.find_spec("ai_edge_litert").submodule_search_locations[0])
DRIVER = next((ROOT / "build/vulkan/share/vulkan/icd.d").glob("lvp_icd*.json"), None)
WITH_RUNTIME = ENVIRONMENT | {
    "TAC_RUNTIME": str(LITERT),
    "VK_DRIVER_FILES": str(DRIVER),
    "LP_NUM_THREADS": "0",
}
GPU = ["--profile", EXAMPLES / "gpu_accelerator.textproto", "--devices", "GPU"]
XNNPACK = ["--profile", EXAMPLES / "xnnpack.textproto"]
needs_gpu = pytest.mark.skipif(DRIVER is None, reason="no mesa-lavapipe")


def on_device(*arguments, **options):
    return tacctl(*arguments, **{"env": WITH_RUNTIME, "timeout": 1800} | options)


def run_report(model, *flags, status=0):
    """It times nothing unless the flags say how many runs."""
    mode = [] if "--runs" in flags else ["--check"]
    return json.loads(on_device("run", model, "--json", *mode, *flags, status=status).stdout)


def trusting_gpu(folder):
    """The flags for a GPU that is believed to run every op rightly."""
    profile = folder / "trusting.textproto"
    profile.write_text(
        'name: "trusting" devices { name: "CPU" kernels { fixed_us: 10 } } '
        'devices { name: "GPU" kernels { fixed_us: 1 } '
        'support { dialects: "stablehlo" ops { op: ["*", "stablehlo.composite"] } } }'
    )
    return ["--profile", profile]


def random_costs(model, device, seed, path, *flags):
    """Measurements under which the best plan gives random runs of ops to the device."""
    chance = random.Random(seed)
    ops = []
    for graph, own in enumerate(problem_of(model, *flags)["graphs"]):
        count, is_wanted = len(own.get("ops", [])), chance.random() < 0.5
        cuts = set(chance.sample(range(count), min(count, 6)))
        for op in range(count):
            is_wanted ^= op in cuts
            ops.append({"graph": graph, "op": op, "us": 0 if is_wanted else 1e9})
    host = [op | {"us": 1e6} for op in ops]
    measured = {
        "fingerprints": [graph["fingerprint"] for graph in plan_of(model, *flags)["graphs"]],
        "devices": [{"name": "CPU", "ops": host}, {"name": device, "ops": ops}],
    }
    path.write_text(json.dumps(measured))
    return ["--measurements", path]


def small_network(seed=1):
    """Convolutions with shared fp16 weights and a skip connection, a loop, and two signatures."""
    rng = np.random.default_rng(seed)
    model = Model()

    def half_weights(g):
        packed = g.constant(weights(rng, 8, 3, 3, 8).astype(np.float16))
        return g.op("DEQUANTIZE", [packed], g.tensor([8, 3, 3, 8]), version=3)

    def layer(g, x, kernel):
        return g.op("TANH", [g.conv(x, kernel, g.constant(np.zeros(8, np.float32)))])

    g = model.main
    x, shared = g.input([1, 8, 8, 8]), half_weights(g)
    first = layer(g, x, shared)
    y = g.binary("ADD", layer(g, layer(g, first, half_weights(g)), shared), first)
    looped = models.add_loop(g, y, 3, lambda body, value: body.op("LOGISTIC", [value]))
    g.returns(layer(g, looped, half_weights(g)), y)
    g.export("encode")
    h = model.graph("second")
    h.returns(h.op("ABS", [layer(h, h.input([1, 4, 4, 8]), half_weights(h))]))
    h.export("decode")
    return model


def alternating(folder, device, *flags):
    """A chain of five ops, of which the plan gives the device the first, third and last."""
    original = models.chain("ABS", "TANH", "NEG", "LOGISTIC", "ABS").save(folder / "chain.tflite")
    pins = [f"--pin=index:{op}={'CPU' if op % 2 else device}" for op in range(5)]
    tacctl("partition", original, "-o", folder / "out.tflite", *pins, *flags)
    return folder / "out.tflite"
