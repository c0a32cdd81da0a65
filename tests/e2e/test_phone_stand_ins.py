"""What stands in for a phone: a real adb and adbd on this machine, and aarch64 under qemu."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from harness.adb_session import CANNOT_ISOLATE
from harness.devices import LITERT, WITH_RUNTIME, XNNPACK, alternating, run_report
from harness.programs import BIN, ROOT

ADBD = ROOT / "build/adbd/root"
ARM_LITERT = ROOT / "build/aarch64/ai_edge_litert"
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


@pytest.mark.skipif(not ADBD.exists() or not shutil.which("adb"), reason="no adb or adbd")
def test_adb_with_a_lost_device(tmp_path):
    if subprocess.run([*UNSHARE, "true"], capture_output=True).returncode != 0:
        pytest.skip("adbd needs a private network namespace")
    alternating(tmp_path, "XNNPACK", *XNNPACK)
    (tmp_path / "runtime").mkdir()
    for file in (LITERT / "libLiteRt.so", BIN / "tac-runner"):
        shutil.copy(file, tmp_path / "runtime")
    program = [sys.executable, "-BP", ROOT / "tests/e2e/harness/adb_session.py"]
    words = [os.readlink("/proc/self/ns/net"), (BIN / "tacctl").resolve(), ADBD, tmp_path, *XNNPACK]
    run = subprocess.run(
        [*UNSHARE, *program, *words], capture_output=True, text=True, env=WITH_RUNTIME, timeout=120
    )
    if run.returncode == CANNOT_ISOLATE:
        pytest.skip("adbd could not be isolated")
    assert run.returncode == 0, run.stderr
    results = json.loads(run.stdout)

    assert results["no device"]["status"] == 3 and "no device" in results["no device"]["log"]
    assert results["run"]["status"] == 0, results["run"]["log"]
    report = json.loads(results["run"]["out"])
    assert report["followed_plan"] and report["outputs_match"]
    assert report["source"].startswith("the adb device 127.0.0.1")
    assert results["left on the device"] == []

    lost, resumed = results["lost"], results["resumed"]
    assert lost["status"] == 3 and "was lost" in lost["log"]
    assert lost["files"] == ["tuned.tflite.tuning"]
    assert resumed["status"] == 0 and "resuming" in resumed["log"]
    assert "XNNPACK with 5 ops" in lost["log"] and "XNNPACK with" not in resumed["log"]
    assert resumed["files"] == ["tuned.measurements.json", "tuned.tflite"]


@pytest.mark.skipif(not ARM_LITERT.exists(), reason="no LiteRT for aarch64")
def test_the_android_script_builds_a_runner_that_follows_a_plan_on_aarch64(tmp_path):
    """With GCC and glibc behind the NDK's toolchain file, so this does not test Android's libc."""
    toolchain = tmp_path / "ndk/build/cmake/android.toolchain.cmake"
    toolchain.parent.mkdir(parents=True)
    toolchain.write_text(
        "set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSTEM_PROCESSOR aarch64)\n"
        "set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)\n"
    )
    built, runtime, root = tmp_path / "built", tmp_path / "runtime", tmp_path / "root"
    variables = {"ANDROID_NDK_HOME": str(tmp_path / "ndk"), "CMAKE_BUILD_TYPE": "None"}
    subprocess.run([ROOT / "scripts/build-android", built], env=os.environ | variables, check=True)
    for name in ("libLiteRtGpuAccelerator.so", "libtac_runtime.so", "tac-runner"):
        assert (built / name).read_bytes()[18:20] == b"\xb7\x00", "not for aarch64"

    # XNNPACK reads the CPU's kind from this file.
    (root / "proc").mkdir(parents=True)
    (root / "lib").symlink_to("/usr/aarch64-linux-gnu/lib")
    core = (
        "processor\t: {}\nFeatures\t: fp asimd\nCPU implementer\t: 0x41\nCPU architecture: 8\n"
        "CPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n"
    )
    (root / "proc/cpuinfo").write_text("".join(map(core.format, range(os.cpu_count()))))
    runtime.mkdir()
    shutil.copy(ARM_LITERT / "libLiteRt.so", runtime)
    qemu = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", str(root), str(built / "tac-runner")]
    (runtime / "tac-runner").write_text(f'#!/bin/sh\nexec {shlex.join(qemu)} "$@"\n')
    (runtime / "tac-runner").chmod(0o755)

    report = run_report(alternating(tmp_path, "XNNPACK", *XNNPACK), "--runtime", runtime)
    assert report["followed_plan"] and report["outputs_match"]
    assert [row["device"] for row in report["partitions"]].count("XNNPACK") == 3
