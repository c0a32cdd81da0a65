"""The Python package on ONNX models."""

import json
import os
import re
from pathlib import Path

import numpy as np
import onnx
import pytest

import tac_partitioner as tac
from harness.programs import EXAMPLES, ROOT, contents, tacctl
from harness.python_package import in_scratch  # noqa: F401
from harness.with_onnx import model_of, onnxruntime, random_inputs, run, saved

pytestmark = pytest.mark.usefixtures("in_scratch")
# Whatever the costs, this plan needs two providers.
DIVIDED = {"profile": "galaxy_s25", "devices": "GPU", "pin": {"index:0": "GPU", "index:1": "CPU"}}
FLAGS = ["--profile=galaxy_s25", "--devices=GPU", "--pin=index:0=GPU", "--pin=index:1=CPU"]
EXTERNAL = {"save_as_external_data": True, "location": "weights.bin"}


@pytest.fixture
def model(rng):
    layer = model_of(
        "g (float[batch, 32] x) => (float[batch, 32] y) { h = MatMul(x, w) y = Tanh(h) }"
    )
    weights = rng.standard_normal((32, 32), np.float32)
    layer.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
    return layer


def test_a_path_bytes_and_a_proto_give_tacctls_model_and_session_options(model):
    path = saved(model, Path("model.onnx"))
    flags = [*FLAGS, "--input-shape=batch=4", "--json", "-o", "cli.onnx"]
    wanted = json.loads(tacctl("partition", path, *flags).stdout)
    for given in (path, path.read_bytes(), model):
        result = tac.partition(given, input_shape={"batch": 4}, **DIVIDED)
        assert [row["device"] for row in result.rows()] == ["GPU", "CPU"]
        assert result.to_bytes() == Path("cli.onnx").read_bytes()
        assert result.session_options.to_dict() == wanted["session_options"]
        assert result.save("out.onnx").session_options == result.session_options
    assert result.session_options.providers == ["WebGpuExecutionProvider", "CPUExecutionProvider"]


def test_other_models_have_no_session_options():
    assert tac.partition(EXAMPLES / "classifier.mlir").session_options is None


@pytest.mark.filterwarnings("error")
def test_external_data_goes_with_the_model(model, rng, server):
    inputs = random_inputs(model, rng)
    path = saved(model, Path("in/model.onnx"), **EXTERNAL)
    tacctl("partition", path, *FLAGS, "-o", "cli/out.onnx")
    for folder, address in (("local", None), ("remote", server)):
        result = tac.partition(path, server=address, **DIVIDED)
        assert result.summary.external_files == ["weights.bin"]
        assert result.session_options.config_entries
        result.save(f"{folder}/out.onnx")
        assert contents(Path(folder)) == contents(Path("cli"))
    np.testing.assert_array_equal(run("local/out.onnx", inputs)["y"], run(path, inputs)["y"])
    with pytest.raises(tac.InputError, match=r"weights\.bin.*output="):
        result.to_bytes()


def test_external_data_cannot_be_copied_for_a_proto(model):
    path = saved(model, Path("in/model.onnx"), **EXTERNAL)
    result = tac.partition(onnx.load(path, load_external_data=False), **DIVIDED)
    with pytest.warns(tac.TacWarning, match=r"needs 'weights\.bin'"):
        assert (
            result.to_bytes() == tac.partition(path, output="out.onnx", **DIVIDED).path.read_bytes()
        )


@pytest.mark.parametrize("options", [{}, EXTERNAL], ids=["whole", "external"])
def test_a_result_runs_in_this_pythons_onnx_runtime(model, options, monkeypatch):
    monkeypatch.setenv("PATH", os.defpath)
    path = saved(model, Path("in/model.onnx"), **options)
    result = tac.partition(path, devices="CPU", output="out/model.onnx" if options else None)
    report = tac.run(result, original=path, check=True).report
    assert report.followed_plan and report.outputs_match


def test_the_manuals_example_runs(model):
    saved(model, Path("model.onnx"))
    blocks = re.findall(
        r"^```python\n(.*?)^```", (ROOT / "docs/python.md").read_text(), re.M | re.S
    )
    (source,) = [block for block in blocks if "onnxruntime" in block]
    exec(source, {"tac": tac, "onnxruntime": onnxruntime})
    onnx.checker.check_model("app/model.onnx")
