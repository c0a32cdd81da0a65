"""Uses the runtime library as an app would, and prints what happened as JSON.

It is a program, so that each case gets a process of its own.
"""

import ctypes as c
import json
import sys

import numpy as np
from ai_edge_litert import compiled_model, environment, interpreter
from ai_edge_litert.options import Options

POINTER = c.c_void_p


class Report(c.Structure):
    _fields_ = (
        ("device", c.c_char_p),
        ("subgraph", c.c_int),
        *((name, c.c_size_t) for name in ("planned", "taken", "partitions", "taken_partitions")),
        ("problem", c.c_char_p),
    )


RECEIVER = c.CFUNCTYPE(None, c.POINTER(Report), POINTER)


class TacOptions(c.Structure):
    _fields_ = (("mode", c.c_int), ("report", RECEIVER), ("user_data", POINTER))


class DeviceDelegate(c.Structure):
    _fields_ = (("device", c.c_char_p), ("delegate", POINTER))


reports = []
INPUT = np.linspace(-1, 1, 8, dtype=np.float32)


@RECEIVER
def receive(pointer, _):
    own = pointer.contents
    counts = [own.planned, own.taken, own.partitions, own.taken_partitions]
    reports.append([own.device.decode(), *counts, own.problem and own.problem.decode()])


def made(function, *arguments):
    result = POINTER()
    assert function(*arguments, c.byref(result)) == 0
    return result


class App:
    def __init__(self, litert, library):
        self.litert, self.tac = c.CDLL(litert), c.CDLL(library)
        for name in ("tacCreateDelegate", "tacOpenSplit", "tacSplitInput", "tacSplitOutput"):
            getattr(self.tac, name).restype = POINTER
        self.tac.tacLastError.restype = c.c_char_p
        self.handle = POINTER(self.litert._handle)
        self.environment = made(self.litert.LiteRtCreateEnvironment, 0, None)

    def compiles(self, path):
        model = made(self.litert.LiteRtCreateModelFromFile, self.environment, path.encode())
        options = made(self.litert.LiteRtCreateOptions)
        self.litert.LiteRtSetOptionsHardwareAccelerators(options, 1)
        create = self.litert.LiteRtCreateCompiledModel
        return create(self.environment, model, options, c.byref(POINTER())) == 0

    def follow(self, path, mode):
        options = TacOptions(int(mode), receive)
        assert self.tac.tacFollowPlans(self.handle, self.environment, c.byref(options)) == 0
        return {"loads": self.compiles(path), "reports": reports}

    def xnnpack(self, path):
        """The wheel exports no way to make this delegate, so it is taken from its accelerator."""
        signature = c.CFUNCTYPE(c.c_int, *[POINTER] * 5)
        table = POINTER.in_dll(self.litert, "LiteRtStaticLinkedAcceleratorXnnpackDef").value
        create, wrapper = signature(POINTER.from_address(table + 40).value), POINTER()
        keep = signature(lambda *given: create(*given[:4], c.byref(wrapper)))
        count = c.c_size_t()
        self.litert.LiteRtGetNumAccelerators(self.environment, c.byref(count))
        last = made(self.litert.LiteRtGetAccelerator, self.environment, c.c_size_t(count.value - 1))
        self.litert.LiteRtSetDelegateFunction(last, keep)
        assert self.compiles(path)
        return made(self.litert.LiteRtUnwrapDelegate, wrapper)

    def delegate(self, path):
        inner, options = DeviceDelegate(b"xnnpack", self.xnnpack(path)), TacOptions(1, receive)
        wrapper = self.tac.tacCreateDelegate(c.byref(inner), c.c_size_t(1), c.byref(options))
        resolver = interpreter.OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        own = interpreter.Interpreter(path, experimental_op_resolver_type=resolver)
        own._interpreter.ModifyGraphWithDelegate(wrapper)
        own.allocate_tensors()
        own.set_tensor(own.get_input_details()[0]["index"], INPUT[None])
        own.invoke()
        output = own.get_tensor(own.get_output_details()[0]["index"]).ravel().tolist()
        nodes = [op["op_name"] for op in own._get_ops_details()].count("DELEGATE")
        del own
        self.tac.tacDestroyDelegate(POINTER(wrapper))
        return {"reports": reports, "output": output, "delegate_nodes": nodes}

    def split(self, path):
        options = TacOptions(1, receive)
        self.tac.tacFollowPlans(self.handle, self.environment, c.byref(options))
        split = POINTER(self.tac.tacOpenSplit(self.handle, self.environment, path.encode(), None))
        if not split:
            return {"error": self.tac.tacLastError().decode()}

        def exchange(find, index, values=None):
            buffer, data = POINTER(find(split, c.c_size_t(index))), POINTER()
            assert self.litert.LiteRtLockTensorBuffer(buffer, c.byref(data), 2) == 0
            floats = (c.c_float * len(INPUT)).from_address(data.value)
            if values is not None:
                floats[:] = values
            result = list(floats)
            self.litert.LiteRtUnlockTensorBuffer(buffer)
            return result

        def ports(find):
            return [index for index in range(4) if find(split, c.c_size_t(index))]

        for index in ports(self.tac.tacSplitInput):
            exchange(self.tac.tacSplitInput, index, INPUT + index)
        assert self.tac.tacRunSplit(split) == 0
        outputs = [exchange(self.tac.tacSplitOutput, i) for i in ports(self.tac.tacSplitOutput)]
        self.tac.tacCloseSplit(split)
        return {"outputs": outputs}


def with_stand_in(folder, path):
    """Nothing here knows of plans."""
    use = compiled_model.HardwareAccelerator
    options = Options(hardware_accelerators=use.GPU | use.CPU)
    options.gpu_options.enforce_f32 = True
    own = environment.Environment.create(runtime_path=folder)
    try:
        model = compiled_model.CompiledModel.from_file(path, options=options, environment=own)
    except RuntimeError:
        return {"loads": False}
    inputs, outputs = model.create_input_buffers(0), model.create_output_buffers(0)
    inputs[0].write(INPUT)
    model.run_by_index(0, inputs, outputs)
    return {"loads": True, "output": outputs[0].read(len(INPUT), np.float32).tolist()}


if __name__ == "__main__":
    case, *words = sys.argv[1:]
    if case == "stand-in":
        print(json.dumps(with_stand_in(*words)))
    else:
        print(json.dumps(getattr(App(*words[:2]), case)(*words[2:])))
