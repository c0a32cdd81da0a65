"""The shapes of ONNX models, against ONNX's own test cases and against ONNX Runtime."""

import json
import os
import random
import re

import numpy as np
import onnx
import pytest

from harness.programs import plan_of, refusal, tacctl
from harness.with_onnx import SAMPLES, SIZES, model_of, random_inputs, run, sample, saved


def explained_ops(path, *flags):
    graphs = json.loads(tacctl("explain", path, "--json", *flags).stdout)["graphs"]
    return {op["name"]: op for graph in graphs for op in graph["ops"]}


def sizes_in(text):
    return [int(size) for size in re.findall(r"\d+", text.rpartition(" ")[0])]


def shape_flags(shapes):
    return [f"--input-shape={name}={'x'.join(map(str, shape))}" for name, shape in shapes.items()]


@pytest.mark.parametrize("name", sorted(SAMPLES.keys() - {"data_dependent"}))
def test_every_tensor_has_the_shape_that_the_runtime_gives_it(name, tmp_path, rng):
    model = sample(name)
    inputs = random_inputs(model, rng)
    flags = shape_flags({key: value.shape for key, value in inputs.items()})
    ops = explained_ops(saved(model, tmp_path / "in.onnx"), *flags)
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=n.output[0]) for n in model.graph.node)
    real = run(saved(model, tmp_path / "all.onnx"), inputs)
    both = ops.keys() & real.keys()
    assert len(both) >= 3
    assert {n: sizes_in(ops[n]["shape"]) for n in both} == {n: list(real[n].shape) for n in both}


def test_a_dimension_is_given_by_its_name(tmp_path):
    source = saved(sample("attention"), tmp_path / "in.onnx")
    by_input = shape_flags({"x": [2, 3, 4], "cache": [2, 2, 4, 2]})
    by_name = shape_flags({name: [SIZES[name]] for name in ("batch", "tokens", "past")})
    assert plan_of(source, *by_input) == plan_of(source, *by_name) != plan_of(source)
    assert sizes_in(explained_ops(source, *by_name)["masked"]["shape"]) == [2, 2, 3, 7]


def test_a_cache_may_be_empty(tmp_path):
    source = saved(sample("attention"), tmp_path / "in.onnx")
    ops = explained_ops(source, *shape_flags({"tokens": [5], "past": [0]}))
    assert sizes_in(ops["scores"]["shape"]) == [1, 2, 5, 5]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("token=3", "did you mean 'tokens'"),
        ("tokens=3x4", "'tokens' is a dimension, and takes one size"),
        ("x=1x3x5", "input 'x'"),
    ],
)
def test_a_wrong_size_is_refused(flag, message, tmp_path):
    source = saved(sample("attention"), tmp_path / "in.onnx")
    assert message in refusal("partition", source, "--input-shape", flag)


def test_a_size_that_depends_on_data_is_an_assumption_until_it_is_given(tmp_path):
    source = saved(sample("data_dependent"), tmp_path / "in.onnx")
    assert sizes_in(explained_ops(source)["places"]["shape"]) == [24, 2]
    assert "cannot be inferred" in json.dumps(plan_of(source)["assumptions"])
    given = shape_flags({"indices": [2, 7]})
    assert sizes_in(explained_ops(source, *given)["places"]["shape"]) == [7, 2]
    assert "cannot be inferred" not in json.dumps(plan_of(source, *given)["assumptions"])


def test_the_note_names_the_guess_that_most_sizes_follow_from(tmp_path):
    model = model_of(
        """g (float[8] x) => (float[n] y) <float zero = {0}, float one = {1}> {
          found = NonZero(x)
          places = Transpose(found)
          picked = GatherND(x, places)
          same_size = ScatterND(x, places, picked)
          length = ReduceSum<keepdims = 0>(same_size)
          frames = Range(zero, length, one)
          a = Sin(frames) b = Cos(a) y = Exp(b)
        }"""
    )
    notes = plan_of(saved(model, tmp_path / "in.onnx"))["assumptions"]
    assert any(note.startswith("'frames' (and 6 other tensors) has a size") for note in notes)


def test_the_note_names_the_dimensions_that_are_left_open(tmp_path):
    source = saved(sample("attention"), tmp_path / "in.onnx")
    notes = plan_of(source, "--input-shape", "tokens=3")["assumptions"]
    assert any(note.endswith("--input-shape can set 'batch', 'past'") for note in notes)


def test_an_unknown_op_stays_on_the_host_and_takes_its_declared_shape(tmp_path):
    model = model_of(
        """g (float[8] x) => (float[n] y) <float[512] wide>
        { wide = com.microsoft.Mystery(x) y = Tanh(wide) }"""
    )
    ops = explained_ops(saved(model, tmp_path / "in.onnx"))
    assert ops["wide"]["device"] == "CPU"
    assert sizes_in(ops["y"]["shape"]) == [512]


def node_cases():
    """ONNX's examples of each op. CI takes a sample, and TAC_ALL_MODELS=1 all of them."""
    from onnx.backend.test.case.node import collect_testcases

    cases = [case for case in collect_testcases(None) if case.model and case.data_sets]
    return cases if os.environ.get("TAC_ALL_MODELS") else random.Random(1).sample(cases, 200)


def with_constant_inputs(case):
    """The case's model with its inputs as initializers, and no declared output shapes."""
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    for declared, value in zip(case.model.graph.input, case.data_sets[0][0], strict=False):
        if isinstance(value, np.ndarray | np.generic):
            model.graph.initializer.append(onnx.numpy_helper.from_array(value, declared.name))
    for output in model.graph.output:
        if output.type.HasField("tensor_type"):
            output.ClearField("type")
    return model


@pytest.mark.filterwarnings("ignore")
def test_inferred_shapes_agree_with_onnxs_examples(tmp_path):
    wrong, whole, count = [], 0, 0
    for case in node_cases():
        source = saved(with_constant_inputs(case), tmp_path / "in.onnx")
        tacctl("partition", source, "-q", "--split", tmp_path / "split")
        text = tacctl("convert", source, "-o", "-").stdout
        returned = re.findall(r"^    return .* : (.*)$", text, re.MULTILINE)[-1].split(", ")
        for inferred, value in zip(returned, case.data_sets[0][1], strict=False):
            if not isinstance(value, np.ndarray):
                continue
            sizes = re.findall(r"(\d+|\?|\*)x", inferred)
            count += 1
            whole += sizes == [str(size) for size in value.shape]
            agrees = len(sizes) == value.ndim and all(
                size in ("?", str(real)) for size, real in zip(sizes, value.shape, strict=True)
            )
            if sizes != ["*"] and not agrees:
                wrong.append((case.name, inferred, value.shape))
    assert not wrong
    assert whole > 0.75 * count, "the others have ops of training and of text, or depend on data"
