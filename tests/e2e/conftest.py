import subprocess

import numpy as np
import pytest

pytest.register_assert_rewrite("harness")

from harness.programs import BIN  # noqa: E402


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def server():
    """The address of a real tac-server on loopback."""
    command = [BIN / "tac-server", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        line = process.stdout.readline()
        assert line.startswith("listening on 127.0.0.1:")
        yield line.split()[-1]
        process.terminate()
        assert process.wait(timeout=60) == 0
