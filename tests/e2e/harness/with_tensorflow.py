"""Models that TensorFlow prints as MLIR, and its own parser. Load it through `Remote`."""

import tempfile
from functools import cache

import keras
import numpy as np
import tensorflow as tf
from tensorflow.python.eager import context, execute
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

mlir = tf.mlir.experimental


@cache
def cnn():
    layers = keras.layers
    return keras.Sequential(
        [
            keras.Input((128, 128, 3), batch_size=1),
            layers.Conv2D(32, 3, padding="same", activation="relu"),
            layers.BatchNormalization(),
            layers.MaxPool2D(),
            layers.SeparableConv2D(64, 3, activation="relu6"),
            layers.Conv2DTranspose(16, 3, 2),
            layers.GlobalAveragePooling2D(),
            layers.Dense(10, activation="softmax"),
        ]
    )


@tf.function
def loop(x, w, trips):
    for _ in tf.range(trips):
        x = tf.tanh(tf.einsum("ab,bc->ac", tf.tanh(tf.tanh(tf.tanh(x @ w) @ w) @ w), w))
    return x


@cache
def traced(name):
    spec = tf.TensorSpec
    if name == "cnn":
        return tf.function(cnn()).get_concrete_function(spec((1, 128, 128, 3)))
    return loop.get_concrete_function(spec((256, 512)), spec((512, 512)), spec((), tf.int32))


def saved_model():
    with tempfile.TemporaryDirectory() as folder:
        cnn().export(folder, verbose=False)
        return mlir.convert_saved_model_v1(folder, "serve", "serve", True, False)


def dump(name, form):
    function = traced(name)
    if form == "saved_model":
        return saved_model()
    if form.startswith("frozen"):
        # This also turns a loop into TensorFlow 1's Switch and Merge.
        function = convert_variables_to_constants_v2(function)
    if form.endswith("graph_def"):
        return mlir.convert_graph_def(function.graph.as_graph_def(), "")
    pipeline = {
        "islands": "",
        "regions": "tf-standard-pipeline,tf-functional-control-flow-to-regions",
    }.get(form, "tf-standard-pipeline")
    return mlir.convert_function(function, pipeline, show_debug_info=form == "locations")


def parsed(text):
    """The text as TensorFlow's parser and verifiers understand it."""
    return mlir.run_pass_pipeline(text, "")


def run_op(name, operands, count, attributes):
    """Runs one op in TensorFlow's own kernel, and returns its `count` results."""
    if name == "tf.Const":
        return [tf.constant(attributes["value"])]
    if name == "tfl.gelu":
        return [tf.nn.gelu(*operands, **attributes)]
    if name == "tfl.hard_swish":
        return [keras.ops.hard_swish(*operands)]
    # The dialect derives these attributes from the types.
    attributes = {"T": tf.float32.as_datatype_enum} | attributes
    attributes.pop("operandSegmentSizes", None)
    attributes |= {
        "tf.Pad": {"Tpaddings": tf.int32.as_datatype_enum},
        "tf.FusedBatchNormV3": {"U": attributes["T"]},
        "tf._FusedConv2D": {"TArgs": [attributes["T"]], "num_host_args": 0},
        "tf._FusedMatMul": {"num_args": 1},
    }.get(name, {})
    pairs = tuple(part for pair in attributes.items() for part in pair)
    return execute.execute(
        name.removeprefix("tf.").encode(), count, operands, pairs, context.context()
    )


def results_of(ops, arguments):
    """`ops` come from `with_jax.listed_ops`."""
    values = dict(enumerate(map(tf.constant, arguments)))
    *body, (_, returned, _, _) = ops
    for name, operands, results, attributes in body:
        computed = run_op(name, [values[number] for number in operands], len(results), attributes)
        values |= zip(results, computed, strict=True)
    return [np.asarray(values[number]) for number in returned]
