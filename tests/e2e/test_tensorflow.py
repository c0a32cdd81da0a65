"""TensorFlow's MLIR is partitioned, and TensorFlow reads the result."""

import re
from collections import Counter

import pytest

from harness.placement import devices_by_type
from harness.programs import ROOT, plan_of, tacctl
from harness.remote import Remote

LIT = ROOT / "tests" / "lit" / "dialects"
CONVOLUTIONS = ["tf.Conv2D", "tf.DepthwiseConv2dNative", "tf.Conv2DBackpropInput"]


@pytest.fixture(scope="module")
def tensorflow():
    with Remote("harness.with_tensorflow") as remote:
        yield remote


def computing_ops(text):
    """Constants are copied into the pieces that use them, with what is computed from them."""
    ops = Counter(re.findall(r'"(tf\.\w+)"\(', text))
    return {name: ops[name] for name in [*CONVOLUTIONS, "tf.MatMul", "tf.Einsum", "tf.Tanh"]}


def check(tensorflow, folder, text, heavy):
    model = folder / "model.mlir"
    model.write_text(text)
    devices = devices_by_type(model)
    assert {name: devices[name] for name in heavy} == {name: {"GPU"} for name in heavy}
    for strategy in ("best", "first-fit"):
        result = tacctl("partition", model, "-o", "-", "--strategy", strategy).stdout
        assert computing_ops(tensorflow.parsed(result)) == computing_ops(text)


@pytest.mark.parametrize(
    "form",
    ["function", "locations", "islands", "frozen", "graph_def", "frozen_graph_def", "saved_model"],
)
def test_keras_cnn(tensorflow, tmp_path, form):
    check(tensorflow, tmp_path, tensorflow.dump("cnn", form), CONVOLUTIONS)
    plan = plan_of(tmp_path / "model.mlir")
    # A variable without a shape is not a scalar, on which the GPU delegate would fail.
    assert not plan["delegate_faults"]
    notes = " ".join(plan["assumptions"])
    assert ("freeze the function" in notes) == (not form.startswith(("frozen", "saved")))


@pytest.mark.parametrize(
    "form", ["function", "locations", "islands", "regions", "graph_def", "frozen_graph_def"]
)
def test_loop(tensorflow, tmp_path, form):
    check(tensorflow, tmp_path, tensorflow.dump("loop", form), ["tf.MatMul", "tf.Einsum"])


@pytest.mark.parametrize("name", ["tf_device", "tf_executor", "tf_saved_model"])
def test_short_forms_mean_what_they_do_to_tensorflow(tensorflow, name):
    source = LIT / f"{name}.mlir"
    converted = tacctl("convert", source, "-o", "-").stdout
    assert tensorflow.parsed(converted) == tensorflow.parsed(source.read_text())
    result = tacctl("partition", source, "-o", "-", "--profile", LIT / "chip.textproto").stdout
    assert "_GPU_FLOAT" in tensorflow.parsed(result)
