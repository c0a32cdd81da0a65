"""The .deb, unpacked away from the source tree, and a project that builds against it."""

import os
import subprocess

import pytest

from harness.programs import BIN, ENVIRONMENT, plan_of

pytestmark = pytest.mark.skipif(BIN.parent.name != "build", reason="only releases are packaged")


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_package_holds_what_users_and_their_builds_need(tmp_path, server):
    run("cpack", "--config", BIN.parent / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("*.deb")
    assert "libstdc++6" in run("dpkg-deb", "--field", package, "Depends")
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    prefix = tmp_path / "root" / "usr"
    data = prefix / "share" / "tac"
    model = data / "examples" / "classifier.mlir"
    has_notice = os.path.exists("/usr/share/doc/libgrpc-dev/copyright")
    assert (prefix / "share/doc/tac/notices/libgrpc-dev.txt").exists() == has_notice

    profile = data / "profiles" / "pixel4.textproto"
    table = run(prefix / "bin" / "tacctl", "partition", model, "--profile", profile, cwd=tmp_path)
    assert "proven optimal" in table
    assert "tac.device" in run(prefix / "bin" / "tac-translate", model, "-output-mlir")
    assert "tac.device" in run(prefix / "bin" / "tac-opt", model, "-tac-annotate")
    run(prefix / "bin" / "tac-server", "--version")
    run("protoc", "-I", data / "proto", "-o", tmp_path / "api.pb", "tac/v1/service.proto")

    source, build = data / "examples" / "client", tmp_path / "outside"
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", build)
    predicted_us = float(run(build / "predict", server, model).split()[1])
    assert predicted_us == pytest.approx(plan_of(model)["predicted_us"], rel=1e-5)
