"""Fusions in the other dialects keep the results that JAX and TensorFlow compute."""

import numpy as np
import pytest

from harness.optimizing import changes_of, float_inputs, functions_of, optimize, run_passes
from harness.programs import ROOT
from harness.remote import Remote

LIT = ROOT / "tests" / "lit" / "optimize"


@pytest.fixture(scope="module")
def jax():
    with Remote("harness.with_jax") as remote:
        yield remote


def assert_close(got, want):
    for new, old in zip(got, want, strict=True):
        np.testing.assert_allclose(new, old, rtol=0, atol=1e-5 * np.abs(old).max(), strict=True)


def test_hlo_in_jax(jax, rng, tmp_path):
    for function in functions_of(LIT / "stablehlo.mlir") + functions_of(LIT / "mhlo.mlir"):
        print("checking", function)
        inputs = float_inputs(function, rng)
        fused = run_passes(function, "-tac-simplify")
        assert_close(jax.results_of(fused, inputs), jax.results_of(function, inputs))

    model, optimized = tmp_path / "model.mlir", tmp_path / "optimized.mlir"
    model.write_text(jax.lower_with_weights())
    optimization = optimize(model, optimized)
    assert changes_of(optimization) >= {
        "fuse_pad",
        "fuse_scale_and_bias",
        "fuse_hard_swish",
        "fuse_gelu",
    }
    assert optimization["after"]["ops"] == 5
    assert optimization["after"]["predicted_us"] < optimization["before"]["predicted_us"]
    inputs = [np.float32(rng.normal(size=(1, 64, 64, 8)))]
    assert_close(
        jax.results_of(optimized.read_text(), inputs), jax.results_of(model.read_text(), inputs)
    )


def test_tf_in_tensorflow(jax, rng):
    with Remote("harness.with_tensorflow") as tensorflow:
        for function in functions_of(LIT / "tf.mlir"):
            print("checking", function)
            inputs = float_inputs(function, rng)
            fused = run_passes(function, "-tac-simplify")
            # TensorFlow's parser has the tfl dialect only within the converter.
            assert "tfl." in fused or "@main" in tensorflow.parsed(fused)
            got, want = (
                tensorflow.results_of(jax.listed_ops(text), inputs) for text in (fused, function)
            )
            assert_close(got, want)
