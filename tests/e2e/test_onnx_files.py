"""Reading and writing .onnx files: nothing is lost, and a bad file gets a clear error."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from harness.programs import EXAMPLES, contents, plan_of, refusal, tacctl
from harness.with_onnx import SAMPLES, model_of, random_inputs, run, run_split, sample, saved

# Field 1000, a string.
UNKNOWN_FIELD = b"\xc2\x3e\x05later"


def assert_survives(model, folder):
    """Directly, and through both forms of MLIR."""
    source = saved(model, folder / "in.onnx")
    for between in (source, folder / "between.mlir", folder / "between.mlirbc"):
        if between != source:
            tacctl("convert", source, "-o", between)
        tacctl("convert", between, "-o", folder / "out.onnx")
        assert (folder / "out.onnx").read_bytes() == source.read_bytes(), between.name


@pytest.mark.parametrize("name", SAMPLES)
def test_converting_gives_the_same_bytes(name, tmp_path):
    assert_survives(sample(name), tmp_path)


def messages_in(message):
    yield message
    for field, value in message.ListFields():
        if field.message_type:
            for child in value if field.is_repeated else [value]:
                yield from messages_in(child)


@pytest.mark.parametrize("name", ["control_flow", "functions"])
def test_unknown_fields_and_doc_strings_are_kept_in_every_message(name, tmp_path):
    model = sample(name)
    for message in list(messages_in(model)):
        message.MergeFromString(UNKNOWN_FIELD)
        if hasattr(message, "doc_string"):
            message.doc_string = 'é "quoted"\n'
    assert_survives(model, tmp_path)


def test_every_kind_of_tensor_is_kept(tmp_path, rng):
    model = model_of("g (float[2] x) => (float[2] y) { y = Relu(x) }")
    for name, kind in TensorProto.DataType.items():
        if kind in (TensorProto.UNDEFINED, TensorProto.STRING):
            continue
        for count in (0, 1, 5, 3000):
            values = rng.integers(1, 2 + (count < 3000), count)
            array = values.astype(helper.tensor_dtype_to_np_dtype(kind))
            model.graph.initializer.append(numpy_helper.from_array(array, f"raw {name} {count}"))
            model.graph.initializer.append(
                helper.make_tensor(f"typed {name} {count}", kind, [count], array)
            )
    model.graph.initializer.extend(
        [
            helper.make_tensor("words", TensorProto.STRING, [2], [b"a", b"\xff\0"]),
            helper.make_tensor("negative", TensorProto.INT8, [2], [-128, -1]),
            numpy_helper.from_array(np.array([0x7FC00123, 1 << 31], np.uint32).view("f"), "odd"),
        ]
    )
    values = numpy_helper.from_array(np.float32([1, 2]), "sparse")
    model.graph.sparse_initializer.append(
        helper.make_sparse_tensor(values, numpy_helper.from_array(np.int64([0, 7])), [4, 2])
    )
    assert_survives(model, tmp_path)


def test_every_kind_of_attribute_and_name_is_kept(tmp_path):
    model = model_of("g (float[2] x) => (float[2] y) { y = Relu(x) }")
    tensor = numpy_helper.from_array(np.float32([1, 2]), "named")
    attributes = {
        "z": 1.5,
        "tac.device": "GPU",
        "onnx.node": 3,
        "texts": [b"\xff", b""],
        "reals": [float("inf"), -0.0],
        "tensors": [tensor, tensor],
        "value": tensor,
        "graphs": [model.graph],
        "type": model.graph.input[0].type,
    }
    for index, (domain, kind) in enumerate([("my domain", "Op.2"), ("", "yield"), ("x", "é")]):
        node = helper.make_node(kind, ["x", ""], [f'"\n%{index}', ""], "a\tb", domain=domain)
        node.attribute.extend(helper.make_attribute(*pair) for pair in attributes.items())
        model.graph.node.append(node)
    assert_survives(model, tmp_path)
    assert len(plan_of(tmp_path / "in.onnx")["graphs"][0]["partitions"]) >= 1


def test_nodes_out_of_order_are_sorted(tmp_path):
    model = sample("control_flow")
    model.graph.node.reverse()
    tacctl("convert", saved(model, tmp_path / "in.onnx"), "-o", tmp_path / "out.onnx")
    onnx.checker.check_model(tmp_path / "out.onnx")


def test_standard_input_and_output(tmp_path):
    data = sample("attention").SerializeToString()
    done = tacctl("convert", "-", "-o", "-", "--format", "onnx", input=data, text=False)
    assert done.stdout == data


def with_external_data(folder, rng, location="weights.bin"):
    model = model_of("g (float[1, 64] x) => (float[1, 64] y) { h = MatMul(x, w) y = Tanh(h) }")
    model.graph.initializer.append(numpy_helper.from_array(rng.random((64, 64), "f"), "w"))
    (folder / location).parent.mkdir(parents=True, exist_ok=True)
    return saved(model, folder / "in.onnx", save_as_external_data=True, location=location)


def relocated(path, location):
    model = onnx.load(path, load_external_data=False)
    model.graph.initializer[0].external_data[0].value = location
    path.write_bytes(model.SerializeToString())
    return path


@pytest.mark.parametrize("remote", [False, True])
def test_external_data_follows_the_model(remote, server, tmp_path, rng):
    source = with_external_data(tmp_path / "in", rng, "data/weights.bin")
    (tmp_path / "out").mkdir()
    outputs = ["-o", tmp_path / "out/model.onnx", "--split", tmp_path / "split"]
    for _ in range(2):
        tacctl("partition", source, *outputs, *(["--server", server] if remote else []))
    inputs = random_inputs(onnx.load(source), rng)
    np.testing.assert_equal(run(tmp_path / "out/model.onnx", inputs), run(source, inputs))
    np.testing.assert_equal(run_split(tmp_path / "split", inputs), run(source, inputs))


def test_external_data_above_2_gib_is_planned_without_being_read(tmp_path):
    rows = 24_000
    model = model_of(f"g (float[1, {rows}] x) => (float[1, {rows}] y) {{ y = MatMul(x, w) }}")
    weights = model.graph.initializer.add(name="w", dims=[rows, rows], data_type=TensorProto.FLOAT)
    weights.data_location = TensorProto.EXTERNAL
    for key, value in {"location": "w.bin", "offset": 1 << 32, "length": 4 * rows**2}.items():
        weights.external_data.add(key=key, value=str(value))
    source = tmp_path / "in.onnx"
    source.write_bytes(model.SerializeToString())
    assert plan_of(source)["predicted_us"] > 10_000, "no data file is needed for a plan"

    with open(tmp_path / "w.bin", "wb") as hole:
        hole.truncate((1 << 32) + 4 * rows**2)
    before = (tmp_path / "w.bin").stat()
    tacctl("partition", source, "-o", tmp_path / "out.onnx")
    onnx.checker.check_model(tmp_path / "out.onnx")
    assert onnx.load(tmp_path / "out.onnx", load_external_data=False).graph.initializer == [weights]
    assert (tmp_path / "w.bin").stat().st_ino == before.st_ino


@pytest.mark.parametrize("location", ["../secret", "a/../../secret", "{}", "..\\secret", "C:\\x"])
def test_a_path_never_leaves_the_folder(location, server, tmp_path, rng):
    (tmp_path / "secret").write_bytes(bytes(1 << 14))
    source = relocated(
        with_external_data(tmp_path / "in", rng), location.format(tmp_path / "secret")
    )
    before = contents(tmp_path)
    for flags in ([], ["--server", server]):
        message = refusal("partition", source, "--split", tmp_path / "split", *flags)
        assert "initializer 0" in message and "outside the model's folder" in message
    assert contents(tmp_path) == before


def test_a_link_never_leaves_the_folder(tmp_path, rng):
    source = with_external_data(tmp_path / "in", rng)
    (tmp_path / "in/weights.bin").rename(tmp_path / "secret")
    (tmp_path / "in/weights.bin").symlink_to(tmp_path / "secret")
    assert "is a link" in refusal("convert", source, "-o", tmp_path / "out.onnx")
    assert not (tmp_path / "out.onnx").exists() and not (tmp_path / "weights.bin").exists()


def test_a_model_in_hugging_faces_cache_is_read(tmp_path, rng):
    with_external_data(tmp_path / "blobs", rng)
    (tmp_path / "snapshot").mkdir()
    for name in ("in.onnx", "weights.bin"):
        (tmp_path / "snapshot" / name).symlink_to(f"../blobs/{name}")
    tacctl("convert", tmp_path / "snapshot/in.onnx", "-o", tmp_path / "out.onnx")
    onnx.checker.check_model(tmp_path / "out.onnx")


def test_external_data_replaces_no_other_file(tmp_path, rng):
    source = with_external_data(tmp_path / "in", rng, "notes.txt")
    (tmp_path / "notes.txt").write_text("mine")
    assert "would replace" in refusal("convert", source, "-o", tmp_path / "out.onnx")
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_missing_external_data_is_named(tmp_path, rng):
    source = with_external_data(tmp_path / "in", rng)
    (tmp_path / "in/weights.bin").unlink()
    assert "weights.bin' is missing" in refusal("convert", source, "-o", tmp_path / "out.onnx")
    assert not (tmp_path / "out.onnx").exists()


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    data = sample("convolutions").SerializeToString()
    for length in range(20, len(data) - 30, 37):
        (tmp_path / "in.onnx").write_bytes(data[:length])
        message = refusal("convert", tmp_path / "in.onnx", "-o", tmp_path / "out.onnx")
        assert "in.onnx" in message and "cut short" in message
    assert not (tmp_path / "out.onnx").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("{ [first] y = Relu(z) }", "node 0 ('Relu', named 'first'): 'z' is not defined"),
        ("{ y = Relu(z) z = Relu(y) }", "depends on itself"),
        ("{ y = Relu(x) y = Tanh(x) }", "node 1 ('Tanh'): 'y' is defined twice"),
        ("{ z = Relu(x) }", "the output 'y' is not defined"),
        ("<float[3] w = {1, 2}> { y = Add(x, w) }", "initializer 'w': its shape and type need 12"),
    ],
)
def test_a_wrong_graph_is_refused_with_the_place(body, message, tmp_path):
    model = model_of("g (float[3] x) => (float[3] y) " + body)
    assert message in refusal("partition", saved(model, tmp_path / "in.onnx"))


def test_a_function_that_calls_itself_is_refused(tmp_path):
    model = sample("functions")
    model.functions[0].node[1].op_type = "Layer"
    assert "calls itself" in refusal("partition", saved(model, tmp_path / "in.onnx"))


def test_no_model_moves_between_the_runtimes(tmp_path):
    source = saved(sample("convolutions"), tmp_path / "in.onnx")
    for model, out in [(source, "out.tflite"), (EXAMPLES / "classifier.mlir", "out.onnx")]:
        assert "no ops are converted" in refusal("convert", model, "-o", tmp_path / out)
    assert "cannot be optimized" in refusal("optimize", source, "-o", tmp_path / "out.onnx")
    assert list(tmp_path.iterdir()) == [source]
