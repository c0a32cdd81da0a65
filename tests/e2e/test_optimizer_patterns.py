"""The optimizer's patterns and repairs keep a model's results in the real interpreter."""

import os
import re

import numpy as np
import pytest

from harness.exports import RandomExport
from harness.optimizing import (
    assert_same_to_rounding,
    changes_of,
    functions_of,
    interface_of,
    optimize,
    run_passes,
)
from harness.programs import ROOT, tacctl
from test_random_graphs import random_model

LIT = ROOT / "tests" / "lit"
CHIPS = [path.stem for path in sorted((ROOT / "hardware" / "profiles").glob("*.textproto"))]
# A longer search: TAC_RANDOM_GRAPHS=2000 scripts/test -R end-to-end
GRAPHS = int(os.environ.get("TAC_RANDOM_GRAPHS", 60))


def lit_tests():
    paths = [*LIT.glob("optimize/*.mlir"), *LIT.glob("rewrites/*.mlir")]
    return sorted(path for path in paths if "%without_constants" in path.read_text())


def to_tflite(text, path):
    tacctl("convert", "-", "-o", path, input=text)
    return path


@pytest.mark.parametrize("path", lit_tests(), ids=lambda path: path.stem)
def test_each_function_of_a_lit_test(path, tmp_path):
    flag = re.search(r"tac-opt %s (\S+)", path.read_text())[1]
    for function in functions_of(path):
        print("checking", function)
        before = to_tflite(function, tmp_path / "before.tflite")
        after = to_tflite(run_passes(function, flag), tmp_path / "after.tflite")
        assert_same_to_rounding(before, after)


def test_each_simplification_has_a_lit_test():
    source = (ROOT / "partitioner" / "optimize" / "simplifier.cc").read_text()
    names = set(re.findall(r'"([a-z]+_[a-z_]+)"', source))
    assert {"fold_constants", "fuse_pad"} <= names
    assert names <= {path.stem for path in LIT.glob("optimize/*.mlir")}


@pytest.mark.parametrize("seed", range(GRAPHS))
def test_a_random_export_for_each_chip(seed, tmp_path):
    before = RandomExport(np.random.default_rng(seed)).build().save(tmp_path / "before.tflite")
    after = tmp_path / "after.tflite"
    seen = set()
    for chip in CHIPS:
        optimization = optimize(before, after, "--profile", chip)
        print(chip, changes_of(optimization))
        if after.read_bytes() in seen:
            continue
        seen.add(after.read_bytes())
        assert_same_to_rounding(before, after, 1e-4)
        assert interface_of(after) == interface_of(before)
        old, new = optimization["before"], optimization["after"]
        repairs_a_fault = any(change["device"] for change in optimization["changes"])
        assert repairs_a_fault or new["predicted_us"] <= old["predicted_us"] * 1.000001


@pytest.mark.parametrize("seed", range(GRAPHS))
def test_a_random_export_is_simplified_whatever_it_costs(seed, tmp_path):
    model = RandomExport(np.random.default_rng(10_000 + seed)).build()
    before = model.save(tmp_path / "before.tflite")
    simplified = run_passes(tacctl("convert", before, "-o", "-").stdout, "-tac-simplify")
    assert_same_to_rounding(before, to_tflite(simplified, tmp_path / "after.tflite"), 1e-4)


@pytest.mark.parametrize("seed", range(GRAPHS // 3))
def test_a_random_graph_with_state_and_control_flow(seed, tmp_path):
    before = random_model(np.random.default_rng(seed)).save(tmp_path / "before.tflite")
    optimize(before, tmp_path / "after.tflite", "--profile", CHIPS[seed % len(CHIPS)])
    assert_same_to_rounding(before, tmp_path / "after.tflite", 1e-4)
    assert interface_of(tmp_path / "after.tflite") == interface_of(before)
