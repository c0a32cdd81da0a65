"""Models that several tests use."""

import numpy as np

from harness.builder import Model, quantization, table, weights

MOBILENET_V1 = [
    (64, 1),
    (128, 2),
    (128, 1),
    (256, 2),
    (256, 1),
    (512, 2),
    *[(512, 1)] * 5,
    (1024, 2),
    (1024, 1),
]


def mobilenet_v1(width=1.0, size=224, quantized=False):
    """The real architecture, with all weights zero."""
    model = Model()
    g = model.main
    scale = {"quantization": quantization(0.05)} if quantized else {}

    def layer(x, shape, stride, depthwise=False):
        kernel = g.constant(np.zeros(shape, np.uint8 if quantized else np.float32), **scale)
        bias = np.zeros(shape[3 if depthwise else 0], np.int32 if quantized else np.float32)
        product = {"quantization": quantization(0.0025)} if quantized else {}
        return g.conv(x, kernel, g.constant(bias, **product), stride, depthwise)

    x = g.input([1, size, size, 3], "UINT8" if quantized else "FLOAT32", **scale)
    x = layer(x, (int(32 * width), 3, 3, 3), 2)
    for channels, stride in MOBILENET_V1:
        x = layer(x, (1, 3, 3, g.shape(x)[3]), stride, depthwise=True)
        x = layer(x, (int(channels * width), 1, 1, g.shape(x)[3]), 1)
    _, side, _, channels = g.shape(x)
    pooled = g.like(x)
    g.table.tensors[pooled].shape = [1, 1, 1, channels]
    window = table(
        "Pool2DOptions", padding=1, strideW=2, strideH=2, filterWidth=side, filterHeight=side
    )
    x = g.reshape(
        layer(g.op("AVERAGE_POOL_2D", [x], pooled, window), (1001, 1, 1, channels), 1), [1, 1001]
    )
    scores = g.like(x, **({"quantization": quantization(1 / 256)} if quantized else {}))
    g.returns(g.op("SOFTMAX", [x], scores, table("SoftmaxOptions", beta=1.0)))
    return model


def chain(*names, shape=(1, 8)):
    """Unary ops in a row. Op i writes the tensor "layer{i}"."""
    model = Model()
    g = model.main
    x = g.input(shape, name="input")
    for index, name in enumerate(names):
        x = g.op(name, [x], g.like(x, name=f"layer{index}"))
    g.returns(x)
    return model


def add_rnn(g, rng, x, state=None):
    """A cell on a [batch, n] tensor. Returns its output and its variable tensor."""
    batch, size = g.shape(x)
    state = g.tensor([batch, size], isVariable=True) if state is None else state
    matrices = [g.constant(weights(rng, size, size)) for _ in range(2)]
    bias = g.constant(np.zeros(size, np.float32))
    options = table("RNNOptions", fusedActivationFunction=4)
    return g.op("RNN", [x, *matrices, bias, state], options=options), state


def add_handle(g, name):
    return g.op(
        "VAR_HANDLE",
        [],
        g.tensor([], "RESOURCE"),
        table("VarHandleOptions", container="", sharedName=name),
    )


def add_initializer(g, name, value):
    """Makes `g` begin by calling, once, a subgraph that sets a resource variable."""
    init = g.model.graph(f"init_{name}_{g.index}")
    init.op("ASSIGN_VARIABLE", [add_handle(init, name), init.constant(value)], [])
    g.op("CALL_ONCE", [], [], table("CallOnceOptions", initSubgraphIndex=init.index))
    return init


def add_accumulator(g, name, x):
    """Adds `x` to a resource variable, and returns the sum."""
    handle = add_handle(g, name)
    total = g.binary("ADD", g.op("READ_VARIABLE", [handle], g.like(x)), x)
    g.op("ASSIGN_VARIABLE", [handle, total], [])
    return total


def add_loop(g, x, trips, step):
    """Applies `step(body, tensor)` to `x` several times."""
    cond, body = (
        g.model.graph(f"{part}{len(g.model.table.subgraphs)}") for part in ("cond", "body")
    )
    counter, _ = cond.input([], "INT32"), cond.input(g.shape(x))
    cond.returns(cond.op("LESS", [counter, cond.ints(trips)], cond.tensor([], "BOOL")))
    counter, value = body.input([], "INT32"), body.input(g.shape(x))
    body.returns(body.binary("ADD", counter, body.ints(1)), step(body, value))
    options = table("WhileOptions", condSubgraphIndex=cond.index, bodySubgraphIndex=body.index)
    return g.op("WHILE", [g.ints(0), x], [g.tensor([], "INT32"), g.like(x)], options)[1]


def add_branch(g, x, then_step, else_step):
    """Takes the first step if the first element of `x` is positive."""
    branches = []
    for step in (then_step, else_step):
        branch = g.model.graph(f"branch{len(g.model.table.subgraphs)}")
        branch.returns(step(branch, branch.input(g.shape(x))))
        branches.append(branch.index)
    ones = [1] * len(g.shape(x))
    first = g.op("SLICE", [x, g.ints([0] * len(ones)), g.ints(ones)], g.tensor(ones))
    positive = g.op("GREATER", [first, g.constant(np.float32(0))], g.tensor(ones, "BOOL"))
    options = table("IfOptions", thenSubgraphIndex=branches[0], elseSubgraphIndex=branches[1])
    return g.op("IF", [positive, x], g.like(x), options)


def two_layers(size):
    """MLIR for two layers whose weights take 4 * size * size bytes each."""
    x, w = f"tensor<1x{size}xf32>", f"tensor<{size}x{size}xf32>"
    layers = "".join(
        f"""%w{i} = arith.constant dense<{i}.0> : {w}
        %x{i} = "tfl.fully_connected"(%x{i - 1}, %w{i}, %none)
          {{fused_activation_function = "NONE"}} : ({x}, {w}, none) -> {x}
        """
        for i in (1, 2)
    )
    return f"""func.func @main(%x0: {x}) -> {x} {{
      %none = "tfl.no_value"() {{value}} : () -> none
      {layers} return %x2 : {x} }}"""


def cache_update(axis):
    """Writes 4 of a key-value cache's 16 positions, as a prefill does."""
    model = Model()
    g = model.main
    cache, new = ([1, 3, *((n, 8) if axis == 2 else (8, n))] for n in (16, 4))
    operands = [g.input(cache), g.input(new), g.input([4], "INT32")]
    g.returns(g.op("DYNAMIC_UPDATE_SLICE", operands, g.tensor(cache)))
    return model
