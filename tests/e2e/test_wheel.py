"""The wheel in a fresh environment, and the tutorial's steps there.

With TAC_TEST_CONVERSION=1 the tutorial also installs PyTorch and converts its real model, which
takes minutes and 10 GB. TAC_TEST_PYTHON names another interpreter to install into.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from harness.builder import Model, weights
from harness.devices import WITH_RUNTIME, needs_gpu
from harness.programs import BIN, EXAMPLES, ROOT, tacctl

pytestmark = pytest.mark.skipif(BIN != ROOT / "build/bin", reason="only releases are packaged")
CONVERTS = os.environ.get("TAC_TEST_CONVERSION") == "1"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def code_lines(text):
    return [line for line in text.splitlines() if line and not line.startswith('"""')]


def test_the_tutorial_shows_the_examples_that_are_run_and_type_checked():
    files = [EXAMPLES / "tutorial" / name for name in ("convert.py", "deploy.py")]
    shown = "".join(blocks("docs/tutorial.md", "python"))
    assert code_lines(shown) == code_lines("".join(path.read_text() for path in files))


class User:
    """Has the wheel in a virtual environment, and neither MLIR nor the checkout on any path."""

    def __init__(self, folder, wheel):
        self.folder, self.wheel, self.venv = folder / "work", wheel, folder / "my venv"
        self.folder.mkdir()
        python = os.environ.get("TAC_TEST_PYTHON", sys.executable)
        subprocess.run([python, "-m", "venv", self.venv], check=True)
        dropped = ("PYTHONPATH", "LD_LIBRARY_PATH", "TAC_BIN_DIR", "TAC_RUNTIME")
        self.variables = {name: own for name, own in WITH_RUNTIME.items() if name not in dropped}
        self.variables["PATH"] = f"{self.venv}/bin:/usr/bin:/bin"
        self.run("pip", "install", "--no-index", wheel)

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, env=self.variables, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def python(self, source):
        return self.run("python", "-c", source)


def check_contents(user):
    assert user.wheel.stat().st_size < 30e6
    assert re.search(r"-py3-none-manylinux_2_\d+_", user.wheel.name)
    with zipfile.ZipFile(user.wheel) as archive:
        (metadata,) = [name for name in archive.namelist() if name.endswith("/METADATA")]
        assert "Requires-Dist" not in archive.read(metadata).decode()
        assert "tac_partitioner/py.typed" in archive.namelist()
    (package,) = user.venv.glob("lib/*/site-packages/tac_partitioner")
    for needed in re.findall(r"=> (.+) \(", user.run("ldd", *package.glob("bin/*"))):
        is_everywhere = re.search(r"/lib(c|m|z|gcc_s|stdc\+\+)\.so", needed)
        assert is_everywhere or needed.startswith(str(user.venv)), needed
    assert (package / "data/runtime/tac_runtime.h").exists()
    has_notice = os.path.exists("/usr/share/doc/libgrpc-dev/copyright")
    assert (package / "data/notices/libgrpc-dev.txt").exists() == has_notice
    assert os.access(package / "data/scripts/build-android", os.X_OK)


def check_programs(user):
    shutil.copytree(EXAMPLES, user.folder / "examples")
    model = "examples/classifier.mlir"
    printed = tacctl("partition", model, cwd=user.folder).stdout
    assert user.run("tacctl", "partition", model) == printed
    translating = [user.folder / model, "-output-mlir", "-device-specs=GPU,CPU"]
    wanted = user.run(BIN / "tac-translate", *translating)
    assert "tac.device" in wanted and user.run("tac-translate", *translating) == wanted
    assert "tac.device" in user.run("tac-opt", model, "-tac-annotate")
    assert user.run("tacctl", "--version").strip() in user.wheel.name
    user.run("tac-server", "--version")


def check_readme(user):
    assert "proven optimal" in user.python(blocks("README.md", "python")[0])
    assert (user.folder / "report.html").exists()


def stand_in_model():
    """Has enough work to be worth the GPU, and two reshapes for the optimizer to remove."""
    g, shape = Model().main, [1, 64, 64, 128]
    kernel = g.constant(weights(np.random.default_rng(1), 128, 3, 3, 128))
    x = g.conv(g.input(shape), kernel, g.constant(np.zeros(128, np.float32)))
    g.returns(g.op("TANH", [g.reshape(g.reshape(x, [4096, 128]), shape)]))
    return g.model


def check_tutorial(user):
    install, *steps = "".join(blocks("docs/tutorial.md", "sh")).splitlines()
    assert install.startswith("pip install") and "convert.py" in steps[0]
    if CONVERTS:
        user.run("sh", "-c", install)
    else:
        stand_in_model().save(user.folder / "encoder.tflite")
        user.variables["TAC_RUNTIME"] = WITH_RUNTIME["TAC_RUNTIME"]
        del steps[0]
    printed = user.run("sh", "-ec", "\n".join(steps))
    assert "the optimizer's changes" in printed
    assert "The plan was followed, and the outputs match" in printed
    assert sorted(os.listdir(user.folder / "app")) == ["libLiteRtGpuAccelerator.so", "model.tflite"]
    assert "_GPU_FLOAT" in user.run("tacctl", "show", "app/model.tflite")


def test_the_wheel_works_alone(tmp_path):
    """One test, so that parallel workers do not each build a wheel."""
    subprocess.run([ROOT / "scripts/build-wheel", tmp_path], check=True)
    user = User(tmp_path, *tmp_path.glob("*.whl"))
    check_contents(user)
    check_programs(user)
    check_readme(user)
    if needs_gpu.args[0]:
        pytest.skip("the tutorial needs mesa-lavapipe")
    check_tutorial(user)
