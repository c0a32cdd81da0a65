"""Builds .tflite files with LiteRT's own schema classes, which share nothing with the product."""

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema

TYPES = {name: code for name, code in vars(schema.TensorType).items() if name.isupper()}


def table(kind, **fields):
    made = getattr(schema, f"{kind}T")()
    for name, value in fields.items():
        assert hasattr(made, name), name
        setattr(made, name, value)
    return made


def load(path):
    return schema.ModelT.InitFromPackedBuf(path.read_bytes(), 0)


def serialize(model):
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())


def save(model, path):
    path.write_bytes(serialize(model))
    return path


def quantization(scale, zero_point=0):
    scales = np.atleast_1d(scale).tolist()
    return table("QuantizationParameters", scale=scales, zeroPoint=[zero_point] * len(scales))


class Graph:
    """One subgraph. Tensors are indices."""

    def __init__(self, model, name):
        self.model = model
        self.index = len(model.table.subgraphs)
        self.table = table("SubGraph", name=name, tensors=[], inputs=[], outputs=[], operators=[])
        model.table.subgraphs.append(self.table)

    def tensor(self, shape, dtype="FLOAT32", **fields):
        index = len(self.table.tensors)
        fields = {"name": f"{self.table.name}/{index}", "hasRank": True} | fields
        self.table.tensors.append(table("Tensor", shape=list(shape), type=TYPES[dtype], **fields))
        return index

    def shape(self, tensor):
        return self.table.tensors[tensor].shape

    def like(self, tensor, **fields):
        model = self.table.tensors[tensor]
        dtype = next(name for name, code in TYPES.items() if code == model.type)
        same = {"quantization": model.quantization, "shapeSignature": model.shapeSignature}
        return self.tensor(model.shape, dtype, **(same | fields))

    def input(self, shape, dtype="FLOAT32", **fields):
        self.table.inputs.append(self.tensor(shape, dtype, **fields))
        return self.table.inputs[-1]

    def constant(self, array, **fields):
        array = np.asarray(array)
        if "buffer" not in fields:
            fields["buffer"] = self.model.buffer(array.tobytes())
        return self.tensor(array.shape, array.dtype.name.upper(), **fields)

    def ints(self, values):
        return self.constant(np.array(values, np.int32))

    def op(self, name, inputs, outputs=None, options=None, version=1, **fields):
        """Returns the outputs as given: by default one, which is like the first input."""
        outputs = self.like(inputs[0]) if outputs is None else outputs
        if options is not None:
            kind = type(options).__name__.removesuffix("T")
            union = "builtinOptions" if hasattr(schema.BuiltinOptions, kind) else "builtinOptions2"
            tag = getattr(getattr(schema, "B" + union[1:]), kind)
            fields |= {union: options, union + "Type": tag}
        operator = table(
            "Operator",
            opcodeIndex=self.model.code(name, version),
            inputs=list(inputs),
            outputs=outputs if isinstance(outputs, list) else [outputs],
            **fields,
        )
        self.table.operators.append(operator)
        return outputs

    def binary(self, name, a, b):
        return self.op(name, [a, b], options=table(f"{name.title()}Options"))

    def conv(self, x, weights, bias=None, stride=1, depthwise=False, **result):
        """A convolution with SAME padding. `weights` and `bias` are tensors."""
        batch, height, width, _ = self.shape(x)
        channels = self.shape(weights)[3 if depthwise else 0]
        if bias is None:
            bias = self.constant(np.zeros(channels, np.float32))
        y = self.like(x, **result)
        self.table.tensors[y].shape = [batch, -(-height // stride), -(-width // stride), channels]
        if signature := self.table.tensors[x].shapeSignature:
            sizes = zip(signature, self.shape(y), strict=True)
            self.table.tensors[y].shapeSignature = [
                min(s, size) if s < 0 else size for s, size in sizes
            ]
        kind = "DepthwiseConv2DOptions" if depthwise else "Conv2DOptions"
        options = table(kind, strideH=stride, strideW=stride)
        if depthwise:
            options.depthMultiplier = 1
        return self.op(
            "DEPTHWISE_CONV_2D" if depthwise else "CONV_2D", [x, weights, bias], y, options
        )

    def dense(self, x, weights):
        y = self.tensor([self.shape(x)[0], self.shape(weights)[0]])
        return self.op("FULLY_CONNECTED", [x, weights, -1], y, table("FullyConnectedOptions"), 6)

    def reshape(self, x, shape):
        y = self.like(x)
        self.table.tensors[y].shape = list(shape)
        return self.op("RESHAPE", [x, self.ints(shape)], y)

    def returns(self, *tensors):
        self.table.outputs = list(tensors)

    def export(self, key):
        def ports(prefix, tensors):
            return [
                table("TensorMap", name=f"{prefix}{position}", tensorIndex=tensor)
                for position, tensor in enumerate(tensors)
            ]

        signature = table(
            "SignatureDef",
            signatureKey=key,
            subgraphIndex=self.index,
            inputs=ports("in", self.table.inputs),
            outputs=ports("out", self.table.outputs),
        )
        self.model.table.signatureDefs.append(signature)


class Model:
    def __init__(self):
        lists = {name: [] for name in ("subgraphs", "operatorCodes", "metadata", "signatureDefs")}
        self.table = table("Model", version=3, buffers=[table("Buffer")], **lists)
        self.codes = {}
        self.main = Graph(self, "main")

    def graph(self, name):
        return Graph(self, name)

    def buffer(self, data):
        self.table.buffers.append(table("Buffer", data=np.frombuffer(data, np.uint8)))
        return len(self.table.buffers) - 1

    def metadata(self, name, data):
        self.table.metadata.append(table("Metadata", name=name, buffer=self.buffer(data)))

    def code(self, name, version):
        """`name` is a builtin's name or number, or custom:CODE."""
        if (name, version) not in self.codes:
            self.codes[name, version] = len(self.table.operatorCodes)
            builtin, _, custom = str(name).partition(":")
            number = (
                name if isinstance(name, int) else getattr(schema.BuiltinOperator, builtin.upper())
            )
            code = table(
                "OperatorCode",
                builtinCode=number,
                deprecatedBuiltinCode=min(number, 127),
                customCode=custom or None,
                version=version,
            )
            self.table.operatorCodes.append(code)
        return self.codes[name, version]

    def save(self, path):
        return save(self.table, path)


def weights(rng, *shape):
    """Random floats that keep a layer's outputs about as large as its inputs."""
    return (rng.standard_normal(shape) / np.sqrt(np.prod(shape[1:]))).astype(np.float32)
