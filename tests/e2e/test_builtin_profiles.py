"""The built-in profiles against the measurements that they were fitted to."""

import csv
import json
import re
import subprocess
import sys

import numpy as np
import pytest

from harness.models import mobilenet_v1
from harness.programs import BIN, EXAMPLES, ROOT, offloaded, plan_of, problem_of
from harness.shared import SHARED, needs_shared


def chosen_device(path, width, size, quantized):
    devices = "CPU,DSP" if quantized else "CPU,GPU"
    model = mobilenet_v1(width, size, quantized).save(path)
    pieces = offloaded(plan_of(model, "--profile", "pixel3", "--devices", devices))
    return pieces[0][0] if pieces else "CPU"


@pytest.mark.parametrize(("quantized", "accelerator"), [(False, "GPU"), (True, "DSP")])
def test_only_the_large_mobilenet_leaves_the_cpu_of_pixel3(quantized, accelerator, tmp_path):
    assert chosen_device(tmp_path / "m.tflite", 0.25, 128, quantized) == "CPU"
    assert chosen_device(tmp_path / "m.tflite", 1, 224, quantized) == accelerator


@needs_shared
def test_pixel3_picks_each_clear_winner(tmp_path):
    judged = 0
    with open(SHARED / "latency" / "pixel3_cpu_gpu_nnapi.csv", newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["model"].startswith("Mobilenet_V1")]
    for row in rows:
        width, size = re.match(r"Mobilenet_V1_([\d.]+)_(\d+)", row["model"]).groups()
        quantized = row["model_precision"] == "uint8"
        name, column = ("DSP", "nnapi_ms") if quantized else ("GPU", "gpu_ms")
        times = {"CPU": float(row["cpu_4t_ms"]), name: float(row[column])}
        if max(times.values()) > 1.2 * min(times.values()):
            judged += 1
            chosen = chosen_device(tmp_path / "m.tflite", float(width), int(size), quantized)
            assert chosen == min(times, key=times.get), row["model"]
    assert judged >= 20


@needs_shared
def test_the_fit_holds_on_left_out_families(tmp_path):
    script, output = ROOT / "cost_models" / "fitting" / "fit_profiles.py", tmp_path / "out.json"
    flags = ["--tacctl", BIN / "tacctl", "--profiles", tmp_path, "--predictions", output]
    flags += ["--only", "pixel4", "pixel3", "galaxy_s10", "galaxy_s24"]
    subprocess.run([sys.executable, "-B", script, SHARED / "latency", *flags], check=True)
    left_out = json.loads(output.read_text())

    def errors(profile, device, subject=""):
        rows = [p for p in left_out[profile] if p["device"] == device and subject in p["subject"]]
        return np.quantile([abs(p["left_out_us"] / p["measured_us"] - 1) for p in rows], [0.5, 0.9])

    for kind, limits in {
        ("GPU", "whole float models"): (0.05, 0.13),
        ("CPU", "whole float models"): (0.06, 0.18),
        ("CPU", "whole 8-bit models"): (0.08, 0.22),
        ("CPU", "whole float transformers"): (0.15, 0.30),
        ("CPU", "whole 8-bit transformers"): (0.15, 0.55),
    }.items():
        for profile in ("pixel4", "galaxy_s10"):
            assert (errors(profile, *kind) <= limits).all(), (profile, kind)
    # The exported networks are left out here, as making them needs PyTorch.
    assert (errors("galaxy_s24", "NPU") <= (0.18, 0.55)).all()

    pairs = list(zip(left_out["pixel3"][::2], left_out["pixel3"][1::2], strict=True))
    assert len(pairs) == 24
    for cpu, other in pairs:
        ratio = cpu["measured_us"] / other["measured_us"]
        if not 1 / 1.2 <= ratio <= 1.2:
            assert (cpu["left_out_us"] > other["left_out_us"]) == (ratio > 1), cpu["model"]


@needs_shared
def test_the_gpu_accelerator_takes_the_integer_ops_that_the_classic_delegate_leaves():
    def refused(profile):
        problem = problem_of(
            SHARED / "models" / "movenet_lightning_int8.tflite", "--profile", profile
        )
        ops = problem["graphs"][0]["ops"]
        return {op["type"] for op in ops if "GPU" not in op["cost_us"] | op.get("wrong_us", {})}

    assert refused(EXAMPLES / "gpu_accelerator.textproto") == {"gather_nd"}
    assert refused("pixel4") > {"gather_nd", "arg_max", "floor_div"}
