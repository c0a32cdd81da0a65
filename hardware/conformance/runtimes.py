"""Gives a model to a real runtime, in a child process, and reports what the runtime did."""

import ctypes
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from ai_edge_litert import compiled_model
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from ai_edge_litert.options import Options

from verdicts import Verdict, share_that_differs

TIMEOUT_SECONDS = 900
NPU_CALL = b"odml.npu_call"


def random_input(detail: dict[str, Any], largest_index: int) -> np.ndarray:
    random = np.random.default_rng(detail["index"])
    dtype, shape = np.dtype(detail["dtype"]), detail["shape"]
    if dtype.kind == "b":
        return np.asarray(random.random(shape) < 0.5)
    if dtype.kind == "f":
        sizes = random.uniform(0.25, 2, shape)
        return np.asarray(sizes * random.choice([-1, 1, 1], shape), dtype)
    if dtype.itemsize <= 2:
        limits = np.iinfo(dtype)
        values = detail["quantization"][1] + random.integers(-50, 50, shape)
        return np.asarray(np.clip(values, limits.min, limits.max), dtype)
    return np.asarray(random.integers(min(1, largest_index), largest_index + 1, shape), dtype)


def run_on_cpu(model: Path) -> tuple[list[np.ndarray], list[np.ndarray]] | None:
    """Inputs, and their outputs by the builtin kernels. None if the kernels reject all inputs."""
    # Wide integers may be indices or divisors, so only some ranges are valid.
    for largest_index in (3, 1, 0):
        try:
            interpreter = Interpreter(
                str(model),
                experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
            )
            interpreter.allocate_tensors()
            details = interpreter.get_input_details()
            inputs = [random_input(detail, largest_index) for detail in details]
            for detail, value in zip(details, inputs, strict=True):
                interpreter.set_tensor(detail["index"], value)
            interpreter.invoke()
        except (RuntimeError, ValueError):
            continue
        outputs = interpreter.get_output_details()
        return inputs, [interpreter.get_tensor(output["index"]) for output in outputs]
    return None


class GpuAccelerator:
    """The GPU accelerator of the installed ai-edge-litert, on the Vulkan driver in `prefix`."""

    def __init__(self, prefix: Path, compares_values: bool = True):
        self.compares_values = compares_values
        self.driver = next((prefix / "share/vulkan/icd.d").glob("lvp_icd*.json"))
        # Loaded once here, these cost each child nothing.
        accelerator = Path(compiled_model.__file__).with_name("libLiteRtWebGpuAccelerator.so")
        for library in (prefix / "lib/libvulkan_lvp.so", accelerator):
            ctypes.CDLL(str(library))

    def judge(self, model: Path) -> Verdict:
        with tempfile.TemporaryFile() as log:
            child = os.fork()
            if child == 0:
                self.run_as_child(model, log.fileno())
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            log.seek(0)
            return self.verdict_of(log.read().decode(errors="replace"), status)

    def run_as_child(self, model: Path, log: int) -> None:
        try:
            os.dup2(log, 1)
            os.dup2(log, 2)
            os.environ |= {"VK_DRIVER_FILES": str(self.driver), "LP_NUM_THREADS": "0"}
            signal.alarm(TIMEOUT_SECONDS)
            self.run(model)
        except Exception as error:
            os.write(log, f"\nERROR: {error}\n".encode())
        finally:
            os._exit(0)

    def run(self, model: Path) -> None:
        """Reports each step that it finishes on standard output, beside the runtime's own log."""

        def report(**fields: Any) -> None:
            os.write(1, f"\nSTEP {json.dumps(fields)}\n".encode())

        use = compiled_model.HardwareAccelerator
        options = Options(hardware_accelerators=use.GPU | use.CPU)
        options.gpu_options.enforce_f32 = True
        compiled = compiled_model.CompiledModel.from_file(str(model), options=options)
        report(compiled=True)
        reference = run_on_cpu(model) if self.compares_values else None
        # The Python buffers take no int16.
        if reference is None or any(a.dtype == np.int16 for side in reference for a in side):
            return
        report(started=True)
        inputs, outputs = compiled.create_input_buffers(0), compiled.create_output_buffers(0)
        for buffer, value in zip(inputs, reference[0], strict=True):
            buffer.write(value.ravel())
        compiled.run_by_index(0, inputs, outputs)
        shares = [
            share_that_differs(expected, buffer.read(expected.size, expected.dtype))
            for buffer, expected in zip(outputs, reference[1], strict=True)
        ]
        report(differs=max(shares))

    @staticmethod
    def verdict_of(log: str, status: int) -> Verdict:
        steps: dict[str, Any] = {}
        for line in re.findall(r"^STEP (.*)", log, re.M):
            steps |= json.loads(line)
        refusal = re.search(r"by GPU delegate:\n(.*?)\n(\w+) operations will run", log, re.S)
        errors = re.findall(r"^(?:ERROR: |[EF]0000 .*?\] )(?!Following)(.*)", log, re.M)
        cause = f"signal {-status}" if status < 0 else "; ".join(errors[:3])
        if "compiled" not in steps:
            return Verdict("fails", cause)
        if refusal:
            count = int(refusal[2]) if refusal[2].isdigit() else 0
            return Verdict("refuses", refusal[1].replace("\n", "; "), count)
        if "Initializing WebGPU" not in log:
            return Verdict("refuses", cause)
        if "started" in steps and "differs" not in steps:
            return Verdict("fails", f"when it runs: {cause}")
        # A few values may lie on either side of a rounding step or a comparison.
        if steps.get("differs", 0) > 0.02:
            return Verdict("wrong", f"{steps['differs']:.0%} of the values differ from the CPU's")
        return Verdict("takes")


class QualcommCompiler:
    """LiteRT's Qualcomm plugin and Qualcomm's compiler, installed by pip into `prefix`."""

    def __init__(self, prefix: Path):
        self.litert = prefix / "ai_edge_litert"
        libraries = [prefix / "onnxruntime_qnn", prefix / "onnxruntime_qnn.libs", self.litert]
        self.environment = os.environ | {"LD_LIBRARY_PATH": ":".join(map(str, libraries))}

    def judge(self, model: Path) -> Verdict:
        with tempfile.TemporaryDirectory() as folder:
            command = [
                f"{self.litert}/tools/apply_plugin_main",
                "--cmd=apply",
                f"--model={model.resolve()}",
                f"--o={folder}/compiled.tflite",
                "--soc_manufacturer=Qualcomm",
                "--soc_model=SM8650",
                f"--libs={self.litert}/vendors/qualcomm/compiler",
                "--err=--",
            ]
            run = subprocess.run(
                command,
                env=self.environment,
                cwd=folder,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                errors="replace",
                timeout=TIMEOUT_SECONDS,
            )
        counts = re.findall(r"selected (\d+) ops, from a total of (\d+) ops", run.stdout)
        errors = re.findall(r"(?:ERROR: \[.*?\]|<E>)\s*(.*)", run.stdout)
        cause = "; ".join([error for error in errors if "GraphHtpSettings" not in error][:2])
        # With nothing to compile, the tool exits with an error.
        selects_nothing = counts and all(taken == "0" for taken, _ in counts)
        if run.returncode != 0 and not (selects_nothing and NPU_CALL not in model.read_bytes()):
            return Verdict("fails", cause or f"exit status {run.returncode}")
        if any(taken != total for taken, total in counts):
            return Verdict("refuses", cause)
        return Verdict("takes")
