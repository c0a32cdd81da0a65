"""The Bazel rule as a module. Debian's Bazel is too old for that, so TAC_BAZEL names another."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from harness.programs import BIN, ENVIRONMENT, EXAMPLES, ROOT, tacctl

RULES = ROOT / "integrations" / "bazel"

# Bazel's own tools depend on modules from its registry. The rule needs none, so empty ones stand in
# for them, with the few names that Bazel loads.
STAND_INS = {
    "platforms/host/BUILD": 'platform(name = "host", visibility = ["//visibility:public"])',
    "platforms/host/constraints.bzl": "HOST_CONSTRAINTS = []",
    "platforms/os/BUILD": """constraint_setting(name = "os")
constraint_value(name = "windows", constraint_setting = "os", visibility = ["//visibility:public"])
""",
    "rules_shell/shell/BUILD": "",
    "rules_shell/shell/sh_binary.bzl": "def sh_binary(**_): pass",
}


def test_the_module_has_the_version_of_the_programs():
    module = (RULES / "MODULE.bazel").read_text()
    assert f'version = "{tacctl("--version").stdout.strip()}"' in module


@pytest.mark.skipif("TAC_BAZEL" not in os.environ, reason="TAC_BAZEL names no Bazel 8 or later")
def test_a_module_finds_tacctl_on_the_path_or_where_it_is_told(tmp_path):
    space = tmp_path / "space"
    space.mkdir()
    shutil.copy(EXAMPLES / "classifier.mlir", space)
    (space / "BUILD").write_text("""
load("@rules_tac//:tac.bzl", "tac_partition")
tac_partition(name = "classifier", model = "classifier.mlir", out = "classifier.tflite")
""")

    def bazel(*arguments, path=os.environ["PATH"]):
        startup = ["--nohome_rc", f"--output_user_root={tmp_path}/out", "--max_idle_secs=60"]
        return subprocess.run(
            [os.environ["TAC_BAZEL"], *startup, *arguments],
            cwd=space, env=ENVIRONMENT | {"PATH": path}, capture_output=True, text=True,
        )  # fmt: skip

    module = f"""
bazel_dep(name = "rules_tac")
local_path_override(module_name = "rules_tac", path = "{RULES}")
"""
    (space / "MODULE.bazel").write_text(module)
    bazel("version")
    (tools,) = tmp_path.glob("out/install/*/embedded_tools/MODULE.bazel")
    names = re.findall(r'bazel_dep\(name = "([^"]+)"(?!.*repo_name = None)', tools.read_text())
    files = {f"{name}/MODULE.bazel": f'module(name = "{name}")' for name in names} | STAND_INS
    for name, contents in files.items():
        (path := Path(tmp_path, "modules", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(contents)
    build = [
        "build", "//:classifier", f"--registry=file://{tmp_path}/modules",
        "--repository_disable_download", "--incompatible_autoload_externally=",
        *(f"--override_module={name}={tmp_path}/modules/{name}" for name in names),
    ]  # fmt: skip
    try:
        result = bazel(*build, path=f"{BIN}:{os.environ['PATH']}")
        assert result.returncode == 0 and "1 worker" in result.stderr, result.stderr
        local = tacctl("partition", "classifier.mlir", "-o", "-", "--format", "tflite",
                       cwd=space, text=False)  # fmt: skip
        assert (space / "bazel-bin" / "classifier.tflite").read_bytes() == local.stdout

        extension = 'tacctl = use_extension("@rules_tac//:extensions.bzl", "tacctl")\n'
        for program, is_found in (tmp_path / "absent", False), (BIN / "tacctl", True):
            tag = f'tacctl.program(path = "{program}")\n'
            (space / "MODULE.bazel").write_text(module + extension + tag)
            result = bazel(*build)
            assert (result.returncode == 0) == is_found, result.stderr
            assert is_found or f"cannot find tacctl at {program}" in result.stderr
    finally:
        bazel("shutdown")
