"""Optimizes models, and compares the results with the originals in the LiteRT interpreter."""

import json
import re
import subprocess

import numpy as np

from harness.builder import load
from harness.programs import BIN, tacctl
from harness.running import Reference, WholeModel, listed


def optimize(model, output, *flags):
    """Returns the `Optimization`."""
    summary = json.loads(tacctl("optimize", model, "-o", output, "--json", *flags).stdout)
    return summary["optimization"]


def changes_of(optimization):
    return {change["name"] for change in optimization["changes"]}


def run_passes(text, *flags):
    result = subprocess.run([BIN / "tac-opt", *flags], input=text, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def assert_same_to_rounding(original, optimized, tolerance=1e-5):
    """Floats may differ by this share of an output's largest magnitude, and integers not at all."""
    reference, written = Reference(original), WholeModel(optimized)
    assert reference.calls, "the original does not run"
    for key, inputs, outputs, _ in reference.calls:
        results = written.run(key, inputs)[0]
        assert results.keys() == outputs.keys()
        for name, want in outputs.items():
            if want.dtype.kind != "f":
                np.testing.assert_array_equal(results[name], want, strict=True)
                continue
            slack = tolerance * np.abs(want[np.isfinite(want)]).max(initial=1)
            np.testing.assert_allclose(results[name], want, rtol=0, atol=slack, strict=True)


def interface_of(path):
    """What an app can see of a model: its inputs, outputs, signatures and metadata."""
    model = load(path)

    def ports(graph, indices):
        described = []
        for index in indices:
            tensor = model.subgraphs[graph].tensors[index]
            scales = tensor.quantization and listed(tensor.quantization.scale)
            sizes = listed(tensor.shape), listed(tensor.shapeSignature) or listed(tensor.shape)
            described.append((tensor.name, tensor.type, sizes, scales or []))
        return described

    primary = model.subgraphs[0]
    return (
        ports(0, [*listed(primary.inputs), *listed(primary.outputs)]),
        [
            (own.signatureKey, port.name, ports(own.subgraphIndex, [port.tensorIndex]))
            for own in model.signatureDefs or []
            for port in [*(own.inputs or []), *(own.outputs or [])]
        ],
        {
            entry.name: bytes(listed(model.buffers[entry.buffer].data))
            for entry in model.metadata or []
        },
    )


def functions_of(path):
    """Each function of a lit test, as a module of its own with a `main`."""
    found = re.findall(r"^func\.func .*?^}$", path.read_text(), re.MULTILINE | re.DOTALL)
    assert found
    return [re.sub(r"@\w+", "@main", function, count=1) for function in found]


def float_inputs(function, rng):
    sizes = re.findall(r"tensor<([\dx]+)xf32>", function.partition("->")[0])
    return [np.float32(rng.normal(0, 4, list(map(int, size.split("x"))))) for size in sizes]
