"""Programs that JAX lowers, and JAX's own parser and compiler. Load it through `Remote`."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend import backend
from jax.interpreters import mlir
from jaxlib.mlir import ir
from jaxlib.mlir.dialects import stablehlo


def cnn(x, stem, bias, wide, depthwise, head):
    conv = partial(
        lax.conv_general_dilated, padding="SAME", dimension_numbers=("NHWC", "HWIO", "NHWC")
    )
    x = jax.nn.relu(conv(x, stem, (2, 2)) + bias)
    x = lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")
    x = jax.nn.relu6(conv(x, wide, (1, 1)))
    x = conv(x, depthwise, (1, 1), feature_group_count=64)
    return jax.nn.softmax(x.mean((1, 2)) @ head)


def channels_first(x, stem, scale, up):
    """A convolution, a normalization and an upsampling, laid out as PyTorch has them."""
    x = lax.conv(x, stem, (1, 1), "SAME") * scale[:, None, None]
    x = lax.reduce_window(jax.nn.silu(x), 0.0, lax.add, (1, 1, 2, 2), (1, 1, 2, 2), "VALID") / 4
    return lax.conv_transpose(x, up, (2, 2), "SAME", dimension_numbers=("NCHW", "OIHW", "NCHW"))


def transformer(x, qkv, out, up, down, selects=False):
    def normalized(x):
        return (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5)

    q, k, v = (part.reshape(1, 128, 4, 64) for part in jnp.split(normalized(x) @ qkv, 3, -1))
    scores = jnp.einsum("bqhd,bkhd->bhqk", q, k) / 8
    causal = jnp.tril(jnp.ones((128, 128), bool))
    scores = jnp.where(causal, scores, -1e9) if selects else scores + jnp.where(causal, 0, -1e9)
    x = x + jnp.einsum("bhqk,bkhd->bqhd", jax.nn.softmax(scores), v).reshape(x.shape) @ out
    return x + jax.nn.gelu(normalized(x) @ up, approximate=False) @ down


def selecting_transformer(*inputs):
    """Applies its mask by a select, and not by a sum."""
    return transformer(*inputs, selects=True)


def layers(x, w):
    for _ in range(4):
        x = jnp.tanh(x @ w)
    return x


def scan(state, steps, w):
    def step(state, x):
        state = layers(state + x, w)
        return state, state.sum(0)

    return lax.scan(step, state, steps)


def conditional(flag, x, w):
    return lax.cond(flag > 0, lambda: layers(x, w), lambda: -layers(-x, w.T))


@partial(lax.composite, name="my.layer")
def layer(x, w):
    return jnp.tanh(x @ w)


def assorted(x):
    """Little work, in many forms."""
    i = jnp.argmax(x, 1)
    return (
        *(jnp.sort(x), i, *lax.top_k(x, 2), jnp.cumsum(x, 0), x[i], x.at[i].add(1.0), x[::2, 1:3]),
        *(jnp.flip(x, 0), jnp.pad(x, 1), jnp.concatenate([x, x]), jnp.fft.rfft(x).real),
        *(lax.reduce_precision(x, 5, 10), jnp.clip(x, 0, 1), jnp.round(x), jnp.sinh(x), i % 3),
        *(layer(x, x), jax.random.normal(jax.random.key(i[0]), (4,)), jnp.any(x > 0)),
        lax.switch(i[0], [jnp.sin, jnp.cos, jnp.exp], x),
        lax.dynamic_update_slice(x, x[:1], (i[0], i[1])),
        lax.optimization_barrier(x + 1),
        jax.grad(lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (2, 2), "VALID").sum())(
            x
        ),
    )


SHAPES = {
    cnn: [(1, 224, 224, 3), (3, 3, 3, 32), (32,), (3, 3, 32, 64), (3, 3, 1, 64), (64, 10)],
    channels_first: [(1, 16, 96, 96), (32, 16, 3, 3), (32,), (32, 32, 3, 3)],
    transformer: [(1, 128, 256), (256, 768), (256, 256), (256, 1024), (1024, 256)],
    scan: [(256, 512), (3, 256, 512), (512, 512)],
    conditional: [(), (256, 512), (512, 512)],
    assorted: [(4, 4)],
}
SHAPES[selecting_transformer] = SHAPES[transformer]
PROGRAMS = {program.__name__: program for program in SHAPES}


def inputs(name, sign=1):
    rng = np.random.default_rng(1)
    shapes = SHAPES[PROGRAMS[name]]
    return [np.asarray(sign * rng.standard_normal(shape) / 8, np.float32) for shape in shapes]


def lower(name, form="short"):
    lowered = jax.jit(PROGRAMS[name]).lower(*inputs(name))
    if form == "generic":
        return lowered.compiler_ir().operation.get_asm(print_generic_op_form=True)
    return lowered.as_text(debug_info=form == "locations")


def lower_for_any_batch():
    first, *others = inputs("cnn")
    shape = jax.export.symbolic_shape("batch, 224, 224, 3")
    exported = jax.export.export(jax.jit(cnn))(jax.ShapeDtypeStruct(shape, first.dtype), *others)
    return exported.mlir_module()


def parsed(source):
    """Text or bytecode as JAX's parser and verifier understand it."""
    with mlir.make_ir_context():
        return ir.Module.parse(source).operation.get_asm(print_generic_op_form=True)


def to_vhlo(text):
    with mlir.make_ir_context():
        version = stablehlo.get_current_version()
        artifact = stablehlo.serialize_portable_artifact(ir.Module.parse(text), version)
    with mlir.make_ir_context():
        return artifact, str(ir.Module.parse(artifact))


def from_vhlo(text):
    with mlir.make_ir_context() as context:
        return str(stablehlo.deserialize_portable_artifact(context, text))


def outputs(text, name):
    """The module's results, for inputs that take each branch of a conditional."""
    client = backend.get_backend("cpu")
    executable = client.compile_and_load(text, client.devices()[:1])
    runs = [executable.execute(list(map(jax.device_put, inputs(name, sign)))) for sign in (1, -1)]
    return [np.asarray(result) for run in runs for result in run]


def results_of(text, arguments):
    """The results of the module's `main`."""
    client = backend.get_backend("cpu")
    executable = client.compile_and_load(text, client.devices()[:1])
    return list(map(np.asarray, executable.execute(list(map(jax.device_put, arguments)))))


def lower_with_weights():
    """A block of MobileNet v3 and a GELU layer, with weights that are constants."""
    rng = np.random.default_rng(1)
    filters, head = rng.normal(size=(3, 3, 8, 16)) / 8, rng.normal(size=(16, 16)) / 4
    gamma, beta, mean, variance = np.float32(rng.uniform(0.5, 1.5, (4, 16)))

    def block(x):
        x = jnp.pad(x, ((0, 0), (1, 1), (1, 1), (0, 0)))
        layout = ("NHWC", "HWIO", "NHWC")
        x = lax.conv_general_dilated(x, np.float32(filters), (2, 2), "VALID", None, None, layout)
        x = jax.nn.hard_swish((x - mean) * lax.rsqrt(variance + 1e-3) * gamma + beta)
        return jax.nn.gelu(x @ np.float32(head) * gamma)

    return jax.jit(block).lower(np.zeros((1, 64, 64, 8), np.float32)).as_text()


def listed_ops(text):
    """The ops of the first function, as (name, operands, results, attributes), in plain values."""

    def plain(attribute):
        if isinstance(attribute, ir.DenseElementsAttr):
            return np.array(attribute)
        if isinstance(attribute, ir.ArrayAttr | ir.DenseI32ArrayAttr):
            return [plain(element) for element in attribute]
        return getattr(attribute, "value", attribute)

    with mlir.make_ir_context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(text)
        body = module.body.operations[0].regions[0].blocks[0]
        numbers = {argument: number for number, argument in enumerate(body.arguments)}
        return [
            (
                op.operation.name,
                [numbers[operand] for operand in op.operands],
                [numbers.setdefault(result, len(numbers)) for result in op.results],
                {name: plain(op.attributes[name]) for name in op.attributes},
            )
            for op in body.operations
        ]
