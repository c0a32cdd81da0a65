"""Checks the built-in rule sets against the installed runtimes, and lists each disagreement.

  graphs  Gives each small graph to the runtime, and compares what it does with what the rules say.
  models  Partitions each model, and gives the runtime its part: every GPU file of --split to the
          GPU accelerator, and the file of --composites to Qualcomm's compiler.

Without FILES, it takes the graphs or the models of TAC_SHARED_DIR. The providers of ONNX Runtime
get graphs that it makes, and scripts/check-onnx gives them models.
"""

import argparse
import json
import lzma
import os
import random
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from harness.programs import EXAMPLES, ROOT, tacctl
from onnx_graphs import standard_graphs, written_graphs
from onnx_providers import Provider
from runtimes import GpuAccelerator, QualcommCompiler
from verdicts import Outcome, Verdict

VULKAN = ROOT / "build" / "vulkan"
QUALCOMM = ROOT / "build" / "qualcomm"
# For each rule set, a profile and its device that use it.
DEVICES = {
    "gpu_accelerator": (EXAMPLES / "gpu_accelerator.textproto", "GPU"),
    "qualcomm_npu": ("galaxy_s24", "NPU"),
    "webgpu_provider": ("galaxy_s24", "GPU"),
    "qnn_provider": ("galaxy_s24", "NPU"),
}
PROVIDERS = {"webgpu_provider": "WebGpuExecutionProvider", "qnn_provider": "QNNExecutionProvider"}
LEAST_AGREEMENT = 0.975

Runtime = GpuAccelerator | QualcommCompiler


def runtime_for(rule_set: str, compares_values: bool) -> Runtime:
    if rule_set == "qualcomm_npu":
        return QualcommCompiler(QUALCOMM)
    return GpuAccelerator(VULKAN, compares_values)


def flags_for(rule_set: str) -> list[str]:
    profile, device = DEVICES[rule_set]
    return ["--profile", str(profile), "--devices", device]


def outcome_of(problem: dict[str, Any], device: str) -> Outcome:
    ops = [op for graph in problem["graphs"] for op in graph.get("ops", [])]
    if any(device in op.get("fails_on", []) + op.get("blocks", []) for op in ops):
        return "fails"
    if any(device not in op["cost_us"] | op.get("wrong_us", {}) for op in ops):
        return "refuses"
    return "wrong" if any(device in op.get("wrong_us", {}) for op in ops) else "takes"


def disagreements_on_graphs(rule_set: str, graphs: list[Path]) -> Iterator[str]:
    """The rules agree on a graph if they offload all of it exactly when the runtime can run it."""
    runtime = (
        Provider(PROVIDERS[rule_set], VULKAN, QUALCOMM)
        if rule_set in PROVIDERS
        else runtime_for(rule_set, compares_values=True)
    )
    for graph in graphs:
        verdict = runtime.judge(graph)
        flags = [*flags_for(rule_set), "--no-rewrites", "--problem", "-"]
        problem = json.loads(tacctl("partition", graph, *flags).stdout)
        expected = outcome_of(problem, DEVICES[rule_set][1])
        if (expected == "takes") != (verdict.outcome == "takes"):
            yield f"{graph.name}: rules: {expected}; runtime: {verdict.outcome} {verdict.reason}"


def takes_every_op(verdict: Verdict) -> bool:
    # The accelerator lists a DEQUANTIZE of fp16 weights as refused, and then reads through it.
    return verdict.outcome == "takes" or verdict.reason.strip() == "DEQUANTIZE:"


def faults_of_split(model: Path, runtime: Runtime, flags: list[str]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        tacctl("partition", model, *flags_for("gpu_accelerator"), *flags, "--split", folder)
        for graph in json.loads(Path(folder, "manifest.json").read_text())["graphs"]:
            for file in (step["file"] for step in graph["steps"] if step["device"] == "GPU"):
                if not takes_every_op(verdict := runtime.judge(Path(folder, file))):
                    yield f"{model.name}: {file}: {verdict.outcome} {verdict.reason}"


def faults_of_composites(model: Path, runtime: Runtime, flags: list[str]) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        written = Path(folder, "composites.tflite")
        outputs = ["--composites", str(written), "--plan", "-"]
        run = tacctl("partition", model, *flags_for("qualcomm_npu"), *flags, *outputs)
        partitions = [p for graph in json.loads(run.stdout)["graphs"] for p in graph["partitions"]]
        if all(p["device"] != "NPU" for p in partitions) or "cannot compile" in run.stderr:
            return
        if (verdict := runtime.judge(written)).outcome == "fails":
            yield f"{model.name}: fails, with no warning: {verdict.reason}"


def faults_on_models(rule_set: str, models: list[Path], flags: list[str]) -> Iterator[str]:
    runtime = runtime_for(rule_set, compares_values=False)
    check = faults_of_composites if rule_set == "qualcomm_npu" else faults_of_split
    for model in models:
        with tempfile.TemporaryDirectory() as folder:
            unpacked = Path(folder, model.stem) if model.suffix == ".xz" else model
            if unpacked != model:
                unpacked.write_bytes(lzma.decompress(model.read_bytes()))
            yield from check(unpacked, runtime, flags)


def shared_graphs(shared: Path, folder: Path) -> list[Path]:
    with tarfile.open(shared / "conformance" / "cases.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return sorted(folder.glob("cases/*.tflite"))


def files_for(rule_set: str, subject: str, given: list[Path], folder: Path) -> list[Path]:
    is_onnx = rule_set in PROVIDERS
    if is_onnx and subject == "models":
        return []
    if given:
        return [file for file in given if (file.suffix == ".onnx") == is_onnx]
    if is_onnx:
        graphs = written_graphs() + standard_graphs()
        return [graph.save(folder) for graph in graphs if graph.runs_on_cpu()]
    if not os.environ.get("TAC_SHARED_DIR"):
        sys.exit(f"give FILES for {rule_set}, or set TAC_SHARED_DIR")
    shared = Path(os.environ["TAC_SHARED_DIR"])
    if subject == "graphs":
        return shared_graphs(shared, folder)
    return sorted([*shared.glob("models/*.tflite"), *shared.glob("modern/*.tflite.xz")])


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("subject", choices=["graphs", "models"])
    parser.add_argument("files", type=Path, nargs="*", metavar="FILES")
    parser.add_argument("--rule-set", choices=DEVICES, help="check only this one")
    parser.add_argument("--sample", type=int, metavar="N", help="check a seeded sample of N files")
    parser.add_argument("--strategy", default="best", help="how to partition the models")
    arguments = parser.parse_args()

    passes = True
    with tempfile.TemporaryDirectory() as folder:
        for rule_set in [arguments.rule_set] if arguments.rule_set else DEVICES:
            files = files_for(rule_set, arguments.subject, arguments.files, Path(folder))
            if not files:
                continue
            if arguments.sample:
                files = random.Random(1).sample(files, min(arguments.sample, len(files)))
            count = 0
            for line in (
                disagreements_on_graphs(rule_set, files)
                if arguments.subject == "graphs"
                else faults_on_models(rule_set, files, ["--strategy", arguments.strategy])
            ):
                count += 1
                print(f"  {line}", flush=True)
            print(f"{rule_set}: {count} disagreements on {len(files)} {arguments.subject}")
            allowed = (1 - LEAST_AGREEMENT) * len(files) if arguments.subject == "graphs" else 0
            passes &= count <= allowed
    return 0 if passes else 1


if __name__ == "__main__":
    sys.exit(main())
