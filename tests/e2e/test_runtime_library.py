"""The C API and the stand-in accelerator, in the real LiteRT."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from harness import builder, models
from harness.devices import GPU, LITERT, WITH_RUNTIME, XNNPACK, alternating, needs_gpu, run_report
from harness.programs import BIN, ROOT, tacctl

pytestmark = pytest.mark.skipif(
    BIN.parent.name.endswith("sanitizers"), reason="Python cannot load a sanitized library"
)

INPUT = np.linspace(-1, 1, 8)
CHAIN_OUTPUT = 1 / (1 + np.exp(np.tanh(np.abs(INPUT))))
FOLLOW, STRICT, OFF = range(3)


def app(case, *words, **variables):
    """What the app printed, and its log."""
    if case != "stand-in":
        words = (LITERT / "libLiteRt.so", BIN / "libtac_runtime.so", *words)
    command = [sys.executable, "-BP", ROOT / "tests/e2e/harness/app.py", case, *map(str, words)]
    run = subprocess.run(command, capture_output=True, text=True, env=WITH_RUNTIME | variables)
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout), run.stderr


def with_plan(model, plan, path):
    model.metadata("tac_plan", plan)
    return model.save(path)


def plan_in(path):
    model = builder.load(path)
    entry = next(entry for entry in model.metadata if entry.name == b"tac_plan")
    return bytes(model.buffers[entry.buffer].data)


def test_a_delegate_that_wraps_xnnpack(tmp_path):
    result, _ = app("delegate", alternating(tmp_path, "XNNPACK", *XNNPACK))
    assert result["reports"] == [["xnnpack", 3, 3, 3, 3, None]]
    assert result["delegate_nodes"] == 3
    np.testing.assert_allclose(result["output"], CHAIN_OUTPUT, atol=1e-5)


def test_modes(tmp_path):
    model = alternating(tmp_path, "XNNPACK", *XNNPACK)
    followed = {"loads": True, "reports": [["XNNPACK", 3, 3, 3, 3, None]]}
    assert app("follow", model, STRICT)[0] == followed
    assert app("follow", model, OFF)[0] == {"loads": True, "reports": []}


@pytest.mark.parametrize(
    ("ops", "damage", "problem"),
    [
        (4, b"", "does not match the model: operator 4 does not exist"),
        (6, b"", "does not match the model: operator 5 is not planned"),
        (5, b"\x0a\x7f", "the stored plan is damaged"),
        (5, b"\x48\x02", "of a later format"),
    ],
)
def test_a_plan_that_cannot_be_used(ops, damage, problem, tmp_path):
    plan = plan_in(alternating(tmp_path, "XNNPACK", *XNNPACK)) + damage
    model = with_plan(models.chain(*["ABS"] * ops), plan, tmp_path / "other.tflite")
    for mode in (FOLLOW, STRICT):
        result, _ = app("follow", model, mode)
        assert result["loads"] == (mode == FOLLOW)
        assert problem in result["reports"][0][-1]


def test_a_device_with_no_delegate_is_reported(tmp_path):
    result, _ = app("follow", alternating(tmp_path, "GPU", *GPU), STRICT)
    report = ["GPU", 3, 0, 3, 0, "no delegate follows the plan for this device"]
    assert result == {"loads": False, "reports": [report]}


def test_a_split_through_the_c_api(tmp_path):
    model = models.chain("ABS", "TANH", "NEG", "LOGISTIC", "ABS")
    model.main.table.outputs.append(model.main.input([1, 8], name="passed through"))
    original = model.save(tmp_path / "model.tflite")
    pins = ["--pin=index:0=XNNPACK", "--pin=index:1=CPU", "--pin=index:2=XNNPACK"]
    tacctl("partition", original, "--split", tmp_path, *XNNPACK, *pins)
    path = tmp_path / "manifest.json"
    manifest = json.loads(path.read_text())
    graph = manifest["graphs"][0]
    assert graph["tensors"]["passed through"] == {"type": "f32", "shape": [1, 8]}
    outputs = app("split", path)[0]["outputs"]
    np.testing.assert_allclose(outputs, [CHAIN_OUTPUT, INPUT + 1], atol=1e-5)

    for change, error in [
        ({"file": "../model.tflite"}, "must be a name beside the manifest"),
        ({"inputs": ["\x1b"]}, r"'\x1b' is read before it is written"),
        ({"file": "model.tflite"}, "not those in the manifest"),
    ]:
        steps = [graph["steps"][0] | change, *graph["steps"][1:]]
        path.write_text(json.dumps({"graphs": [graph | {"steps": steps}]}))
        assert error in app("split", path)[0]["error"]


@pytest.mark.parametrize("device", ["CPU", "XNNPACK"])
def test_a_builtin_host_runs_without_xnnpack(device, tmp_path):
    model = models.chain("ABS").save(tmp_path / "model.tflite")
    tacctl("partition", model, "--split", tmp_path, *XNNPACK, f"--pin=index:0={device}")
    _, log = app("split", tmp_path / "manifest.json")
    assert ("XNNPACK delegate" in log) == (device == "XNNPACK")


@pytest.fixture
def libraries(tmp_path):
    shutil.copy(BIN / "libLiteRtGpuAccelerator.so", tmp_path)
    (tmp_path / "libLiteRtWebGpuAccelerator.so").symlink_to(
        LITERT / "libLiteRtWebGpuAccelerator.so"
    )
    return tmp_path


@needs_gpu
def test_an_app_only_adds_the_stand_in(libraries):
    model = alternating(libraries, "GPU", *GPU)
    result, log = app("stand-in", libraries, model, TAC_RUNTIME_MODE="strict")
    assert "took 3 of 3 planned ops, in 3 of 3 planned partitions" in log
    np.testing.assert_allclose(result["output"], CHAIN_OUTPUT, atol=1e-4)

    result, log = app("stand-in", libraries, libraries / "chain.tflite")
    assert "the model holds no plan, so the delegate chooses its own ops" in log
    np.testing.assert_allclose(result["output"], CHAIN_OUTPUT, atol=1e-4)
    result, _ = app("stand-in", libraries, libraries / "chain.tflite", TAC_RUNTIME_MODE="strict")
    assert not result["loads"]


@needs_gpu
def test_the_runner_works_beside_the_stand_in(libraries):
    """As on a phone, where both are pushed."""
    (libraries / "libLiteRt.so").symlink_to(LITERT / "libLiteRt.so")
    report = run_report(alternating(libraries, "GPU", *GPU), "--runtime", libraries)
    assert report["followed_plan"] and report["outputs_match"]


@needs_gpu
def test_the_stand_in_steps_aside_for_an_unknown_version(libraries):
    source = "unsigned short LiteRtAcceleratorImpl[128] = {256, 2};"
    future = libraries / "libLiteRtClGlAccelerator.so"
    subprocess.run(["clang-22", "-shared", "-xc", "-", "-o", future], input=source, text=True)
    result, log = app("stand-in", libraries, alternating(libraries, "GPU", *GPU))
    assert "is of an unknown version" in log and "planned ops" not in log
    np.testing.assert_allclose(result["output"], CHAIN_OUTPUT, atol=1e-4)
