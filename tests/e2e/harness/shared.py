"""The public models and independent checkers of TAC_SHARED_DIR, which a clone does not have."""

import importlib.util
import os
from pathlib import Path

import pytest

SHARED = Path(os.environ["TAC_SHARED_DIR"]) if os.environ.get("TAC_SHARED_DIR") else None
needs_shared = pytest.mark.skipif(SHARED is None, reason="TAC_SHARED_DIR is not set")


def each_shared(*patterns):
    """Runs a test once for each matching file, as its argument `path`."""
    if SHARED is None:
        return pytest.mark.parametrize("path", [pytest.param(None, marks=needs_shared)])
    paths = [path for pattern in patterns for path in sorted(SHARED.glob(pattern))]
    assert paths, f"{SHARED} has no {patterns}"
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def shared_tool(name):
    spec = importlib.util.spec_from_file_location(name, SHARED / "tools" / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
