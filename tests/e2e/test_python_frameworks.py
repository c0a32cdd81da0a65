"""The Python package takes the objects of JAX and litert-torch."""

import os
import sys
import types
from pathlib import Path

import pytest

import tac_partitioner as tac
from harness import models
from harness.python_package import in_scratch, output_of, start_script  # noqa: F401
from harness.remote import Remote

pytestmark = pytest.mark.usefixtures("in_scratch")


@pytest.fixture(scope="module")
def jax():
    with Remote("harness.with_jax") as remote:
        yield remote


def test_importing_loads_no_framework():
    loaded = output_of(start_script("print(*sys.modules)")).split()
    assert not {"numpy", "google.protobuf", "jaxlib", "onnx", "typing_extensions"} & set(loaded)


def test_jax_functions_are_models():
    source = """
        import io, jax, numpy as np
        weights = np.arange(256 * 256, dtype=np.float32).reshape(256, 256) / 1e7
        x = np.ones((512, 256), np.float32)
        function = jax.jit(lambda x: jax.nn.relu(jax.numpy.tanh(x @ weights) @ weights))
        lowered, exported = function.lower(x), jax.export.export(function)(x)
        lowered.compiler_ir().operation.write_bytecode(bytecode := io.BytesIO())
        wanted = tac.partition(lowered.as_text().encode())
        assert "GPU" in [row["device"] for row in wanted.rows()]
        client = jax.devices()[0].client
        for model in (lowered, exported, exported.mlir_module_serialized, bytecode.getvalue()):
            result = tac.partition(model)
            assert result.rows() == wanted.rows()
            program = client.compile_and_load(result.to_bytes().decode(), client.devices()[:1])
            np.testing.assert_array_equal(program.execute([jax.device_put(x)])[0], function(x))
        try:
            tac.partition(function)
        except TypeError as error:
            print(error)
        """
    assert "Lower a JAX function first" in output_of(start_script(source))


def test_a_portable_artifact_needs_jaxlib_and_must_be_whole(jax, monkeypatch):
    text = jax.lower("cnn")
    artifact, _ = jax.to_vhlo(text)
    Path("model.mlirbc").write_bytes(artifact)
    assert tac.partition("model.mlirbc").plan == tac.partition(text.encode()).plan
    with pytest.raises(
        tac.InputError, match=r"<stdin>: .*jaxlib cannot read this portable artifact"
    ):
        tac.partition(artifact[: len(artifact) // 2])
    monkeypatch.setattr(sys, "path", [path for path in sys.path if "site-packages" not in path])
    with pytest.raises(tac.InputError, match=r"model\.mlirbc.*portable artifact"):
        tac.partition("model.mlirbc")


def test_a_litert_torch_model_is_exported(monkeypatch):
    """With a stand-in, as PyTorch is too large for these tests."""
    path = models.chain("TANH").save(Path("model.tflite"))
    base = type("Model", (), {"__module__": "litert_torch.model"})
    converted = types.new_class("Converted", (base,))()
    converted.export = lambda to: Path(to).write_bytes(path.read_bytes())
    os.mkdir("temporary")
    monkeypatch.setattr("tempfile.tempdir", os.path.abspath("temporary"))
    assert tac.partition(converted).to_bytes() == tac.partition(path).to_bytes()
    assert os.listdir("temporary") == []
    with pytest.raises(TypeError, match=r"litert_torch\.convert"):
        tac.partition(types.SimpleNamespace(export=print, state_dict=dict))
