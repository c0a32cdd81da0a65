import numpy as np
import pytest

pytest.register_assert_rewrite("harness")

from harness.service import Server  # noqa: E402


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def running_server():
    """A real tac-server on loopback, which many tests share."""
    with Server() as started:
        yield started


@pytest.fixture(scope="session")
def server(running_server):
    """Its address."""
    return running_server.address


@pytest.fixture
def api(running_server):
    return running_server.api
