"""Prints the tables of docs/performance.md. Run it through scripts/benchmark."""

import argparse
import csv
import json
import os
import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import closed_loop
import growth
import onnx_model
import optimizer_effects
import python_calls
import rewrite_effects
from harness.builder import Model, table
from harness.models import two_layers
from harness.profiles import device, write_profile
from harness.programs import BIN, offloaded, plan_of

Command = Sequence[str | Path]
TACCTL = BIN / "tacctl"


@dataclass
class Setting:
    shared: Path
    scratch: Path
    tensorflow_python: Path | None
    exports: list[Path]

    def models(self) -> list[Path]:
        return sorted((self.shared / "models").glob("*.tflite"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)


def output_of(command: Command) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return time.perf_counter() - start


def cpu_seconds(command: Command) -> float:
    """In user and system mode. Other work on the machine changes it far less than `seconds`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def median_seconds(
    commands: Sequence[Command],
    runs: int,
    before: Callable[[], None] = lambda: None,
    measure: Callable[[Command], float] = seconds,
) -> list[float]:
    """Takes turns, so that a busy spell slows all commands alike. The first round warms up."""
    times: list[list[float]] = [[] for _ in commands]
    for _ in range(runs + 1):
        for own, command in zip(times, commands, strict=True):
            before()
            own.append(measure(command))
    return [statistics.median(own[1:]) for own in times]


def peak_mb(command: Command) -> float:
    # A child of this process would start from its high-water mark; one of `time` does not.
    timed = subprocess.run(["/usr/bin/time", "-f", "%M", *command], check=True, capture_output=True)
    return int(timed.stderr.split()[-1]) * 1024 / 1e6


def peak_anonymous_mb(command: Command) -> float:
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
                if line.startswith("RssAnon:"):
                    peak = max(peak, int(line.split()[1]))
            time.sleep(0.002)
    return peak * 1024 / 1e6


def quality_row(listing: Path, column: str) -> list[str]:
    ratios, gaps, times, proven = [], [], [], 0
    with open(listing) as file:
        for row in csv.DictReader(file, delimiter="\t"):
            before = os.times()
            plan = json.loads(output_of([TACCTL, "solve", listing.parent / row["problem"]]))
            times.append(os.times().children_user - before.children_user)
            # The table is rounded to two places.
            ratios.append(round(plan["predicted_us"], 2) / float(row[column]))
            gaps.append(1 - plan["lower_bound_us"] / plan["predicted_us"])
            proven += plan["optimal"]
    return [
        f"{len(gaps)} in `{listing.parent.name}`",
        str(proven),
        f"{statistics.mean(gaps):.2%}",
        f"{max(gaps):.2%}",
        f"{min(ratios):.3f} to {max(ratios):.3f}",
        f"{max(times):.1f} s",
    ]


def search_quality(setting: Setting) -> None:
    print_table(
        ["Problems", "Proven", "Mean gap", "Largest gap", "Latency / best known", "Most CPU time"],
        [
            quality_row(setting.shared / "problems" / "best_known.tsv", "best_known_us"),
            quality_row(setting.shared / "hard_problems" / "known.tsv", "known_us"),
        ],
    )


def whole_process(setting: Setting) -> None:
    empty, out = setting.scratch / "empty.mlir", setting.scratch / "out.tflite"
    empty.touch()
    commands: list[Command] = [[TACCTL, "partition", m, "-o", out] for m in setting.models()]
    baseline: Command = ["mlir-opt-22", empty]
    *times, reference = median_seconds(
        [*commands, baseline], 9, lambda: out.unlink(missing_ok=True), cpu_seconds
    )
    memory = [peak_mb(command) for command in commands]
    print_table(
        ["Whole process", "CPU time", "Against mlir-opt", "Peak memory"],
        [
            [name, f"{1000 * took:.1f} ms", f"{took / reference:.2f}", f"{mb:.0f} MB"]
            for name, took, mb in [
                (
                    "`tacctl partition`, median model",
                    statistics.median(times),
                    statistics.median(memory),
                ),
                ("`tacctl partition`, worst model", max(times), max(memory)),
                ("`mlir-opt-22` on an empty file", reference, peak_mb(baseline)),
            ]
        ],
    )


def in_process(setting: Setting) -> None:
    models = setting.models()
    flags = ["--benchmark_format=json", "--benchmark_min_time=0.05"]
    stages: dict[str, list[float]] = {}
    for result in json.loads(output_of([BIN / "tac-benchmarks", *flags, *models]))["benchmarks"]:
        stages.setdefault(result["name"].split("/")[0], []).append(result["real_time"])
    reference: dict[int, float] = {}
    if setting.tensorflow_python:
        script = Path(__file__).with_name("tensorflow_import.py")
        lines = output_of([setting.tensorflow_python, script, *models]).split()
        reference = {index: float(line) for index, line in enumerate(lines) if line != "-"}

    def row(name: str, times: Sequence[float], ratios: Sequence[float]) -> list[str]:
        ratio = f"{statistics.geometric_mean(ratios):.2f}" if ratios else "not run"
        return [name, f"{statistics.geometric_mean(times):.2f} ms", f"{max(times):.1f} ms", ratio]

    rows = [row(f"`{n}`", t, [t[i] / ms for i, ms in reference.items()]) for n, t in stages.items()]
    if reference:
        rows.append(
            row(f"`FlatBufferToMlir` ({len(reference)} models)", list(reference.values()), [1])
        )
    print_table(["Stage", "Geometric mean", "Worst model", "Against TensorFlow"], rows)


def residual_chain(ops: int) -> Model:
    g = Model().main
    x = g.input([1, 64])
    for block in range(ops // 2):
        x = g.binary("ADD", x, g.op("ABS" if block % 5 == 4 else "TANH", [x]))
    g.returns(x)
    return g.model


def wide_lattice(ops: int) -> Model:
    """Many short branches, each on two of 64 shared features, joined at the end."""
    g = Model().main
    features = [g.op("TANH", [g.input([1, 64])]) for _ in range(64)]
    ends = []
    for branch in range(ops // 4):
        mixed = g.binary("ADD", features[branch % 64], features[(7 * branch + 1) % 64])
        ends.append(g.op("TANH", [g.op("ABS", [g.op("TANH", [mixed])])]))
    joined = g.tensor([len(ends), 64])
    g.returns(g.op("CONCATENATION", ends, joined, table("ConcatenationOptions")))
    return g.model


def scaling(setting: Setting) -> None:
    gpu = device("GPU", ["tanh", "add", "concatenation"], launch_us=10, transfer_us=5)
    profile, rows = write_profile(setting.scratch / "chip.textproto", gpu), []
    for build in (growth.alternating_chain, residual_chain, wide_lattice):
        paths = [build(ops).save(setting.scratch / f"{ops}.tflite") for ops in (10_000, 100_000)]
        for out in ("out.mlir", "out.tflite"):
            flags: Command = ["--profile", profile, "-o", setting.scratch / out]
            commands: list[Command] = [[TACCTL, "partition", path, *flags] for path in paths]
            small, large = median_seconds(commands, 5)
            name = f"{build.__name__.replace('_', ' ')}, to `{Path(out).suffix}`"
            rows.append(
                [
                    name,
                    f"{small:.3f} s",
                    f"{large:.2f} s",
                    f"{large / small:.1f}",
                    f"{peak_mb(commands[1]):.0f} MB",
                ]
            )
    print_table(["Graph", "10,000 ops", "100,000 ops", "Ratio", "Peak memory"], rows)


def growth_row(case: growth.Case, setting: Setting) -> list[str]:
    folders = [setting.scratch / f"{case.unit}_{size}" for size in case.sizes]
    commands: list[Command] = []
    for size, folder in zip(case.sizes, folders, strict=True):
        folder.mkdir()
        commands.append([TACCTL, *case.prepare(size, setting.shared, folder)])

    def remove_splits() -> None:
        for folder in folders:
            shutil.rmtree(folder / "split", ignore_errors=True)

    small, large = median_seconds(commands, 5, remove_splits, cpu_seconds)
    small_mb, large_mb = (peak_mb(command) for command in commands)
    sizes = " to ".join(f"{size:,}" for size in case.sizes)
    times = [f"{large:.2f} s", f"{large / small:.1f}"]
    memory = [f"{large_mb:.0f} MB", f"{large_mb / small_mb:.1f}"]
    return [case.name, f"{sizes} {case.unit}", *times, *memory]


def tenfold_growth(setting: Setting) -> None:
    header = ["Case", "Sizes", "CPU time", "Ratio", "Peak memory", "Ratio"]
    print_table(header, [growth_row(case, setting) for case in growth.CASES])


def discard(output: Path) -> None:
    output.unlink(missing_ok=True)
    os.sync()


def large_model(setting: Setting) -> None:
    source, model, out = (setting.scratch / name for name in ("l.mlir", "l.tflite", "o.tflite"))
    source.write_text(two_layers(17_700))
    output_of([TACCTL, "convert", source, "-o", model])

    command: Command = [TACCTL, "partition", model, "-o", out]
    ours, copy = median_seconds([command, ["cp", model, out]], 5, lambda: discard(out))
    discard(out)
    size, memory = model.stat().st_size / 1e9, peak_anonymous_mb(command)
    print_table(
        ["Model", "`tacctl partition`", "`cp`", "Ratio", "Anonymous memory"],
        [
            [
                f"{size:.1f} GB",
                f"{ours:.2f} s",
                f"{copy:.2f} s",
                f"{ours / copy:.2f}",
                f"{memory:.0f} MB",
            ]
        ],
    )


def large_onnx_model(setting: Setting) -> None:
    model, out = onnx_model.save_encoder(setting.scratch / "l.onnx"), setting.scratch / "o.onnx"

    planning: Command = [TACCTL, "partition", model]
    commands = {"Plan": planning, "Plan, and write the model": [*planning, "-o", out]}
    times = median_seconds(list(commands.values()), 5, lambda: discard(out))
    load = statistics.median(float(output_of(onnx_model.load_command(model))) for _ in range(5))
    print_table(
        [f"{model.stat().st_size / 1e6:.0f} MB", "Time", "Against `onnx.load`", "Anonymous memory"],
        [
            [name, f"{took:.3f} s", f"{took / load:.2f}", f"{peak_anonymous_mb(command):.0f} MB"]
            for (name, command), took in zip(commands.items(), times, strict=True)
        ],
    )


def calibration(setting: Setting) -> None:
    header = ["half timed", "median before", "median after", "90th percentile"]
    print_table(header, closed_loop.rows(setting.models(), setting.scratch))


def modern_models(setting: Setting) -> None:
    rows = closed_loop.modern_rows(setting.shared, setting.scratch)
    print_table(["Model", "Measured", "Predicted", "Error"], rows)


def gain_over_stock(setting: Setting) -> None:
    rows = []
    for profile in rewrite_effects.PROFILES:
        gains = []
        for plan in (plan_of(model, "--profile", profile) for model in setting.models()):
            stock = next(b for b in plan["baselines"] if b["strategy"] == "stock")
            if any(offloaded(plan, graph) for graph in range(len(plan["graphs"]))):
                gains.append(1 - plan["predicted_us"] / stock["predicted_us"])
        shares = [f"{share:.0%}" for share in (statistics.median(gains), max(gains))]
        rows.append([f"`{profile}`", str(len(gains)), *shares, str(sum(g > 0.1 for g in gains))])
    print_table(["Profile", "Models", "Median gain", "Largest gain", "Models above 10%"], rows)


def rewrites(setting: Setting) -> None:
    header = ["Profile", "Model", "Ops rewritten", "Offloaded partitions", "Predicted", "Gain"]
    print_table(header, rewrite_effects.gain_rows(setting.models()))
    header = ["Model", "Ops in float", "Mean / most steps", "Unchanged, on XNNPACK"]
    print_table(header, rewrite_effects.drift_rows(setting.models(), setting.scratch))


def optimizer_gain(setting: Setting) -> None:
    modern = [
        optimizer_effects.with_weights(
            setting.shared / "modern" / f"{name}.tflite.xz", setting.scratch
        )
        for name in ("minilm", "minilm_dyn8", "vit_base", "vit_base_w8a8", "whisper_enc")
    ]
    models = [*setting.models(), setting.shared / "field_cases" / "shared_op_version.tflite"]
    rows = optimizer_effects.rows([*models, *modern], setting.scratch, setting.exports)
    print_table(optimizer_effects.HEADER, rows)


def exported_layers(ops: int) -> Model:
    """Channels-first blocks of eight ops, with a mean that the GPU delegate gets wrong."""
    g = Model().main
    x = g.input([1, 4, 8, 8])
    filters, scale = np.ones((4, 1, 1, 4), np.float32), np.full((4, 1, 1), 0.5, np.float32)
    for _ in range(ops // 8):
        y = g.op("TRANSPOSE", [x, g.ints([0, 2, 3, 1])], g.tensor([1, 8, 8, 4]))
        y = g.op("TRANSPOSE", [g.conv(y, g.constant(filters)), g.ints([0, 3, 1, 2])], g.like(x))
        y = g.op("RELU", [g.binary("MUL", y, g.constant(scale))])
        mean = g.op("MEAN", [y, g.ints([3])], g.tensor([1, 4, 8]), table("ReducerOptions"))
        x = g.binary("SUB", y, g.reshape(mean, [1, 4, 8, 1]))
    g.returns(x)
    return g.model


def optimizer_speed(setting: Setting) -> None:
    out = setting.scratch / "out.tflite"

    def pair(model: Path) -> list[Command]:
        return [[TACCTL, command, model, "-q", "-o", out] for command in ("partition", "optimize")]

    times = [median_seconds(pair(model), 5) for model in setting.models()]
    ratios = [optimizing / partitioning for partitioning, optimizing in times]
    paths = [exported_layers(n).save(setting.scratch / f"{n}.tflite") for n in (10_000, 100_000)]
    small, large = median_seconds([pair(path)[1] for path in paths], 3)
    vit = optimizer_effects.with_weights(
        setting.shared / "modern" / "vit_base.tflite.xz", setting.scratch
    )
    print_table(
        ["`tacctl optimize`", "Measured"],
        [
            ["Against `partition -q`, median model", f"{statistics.median(ratios):.2f}"],
            ["Against `partition -q`, worst model", f"{max(ratios):.1f}"],
            ["100,000 ops against 10,000", f"{large / small:.1f} ({large:.1f} s)"],
            [
                f"Anonymous memory on ViT, of {vit.stat().st_size / 1e6:.0f} MB",
                f"{peak_anonymous_mb(pair(vit)[1]):.0f} MB",
            ],
        ],
    )


def python_package(setting: Setting) -> None:
    print_table(["From Python", "Measured"], python_calls.rows(BIN, setting.models()))


def main() -> None:
    makers = (search_quality, whole_process, in_process, scaling, large_model, calibration)
    gains = (gain_over_stock, rewrites, optimizer_gain)
    others = (tenfold_growth, large_onnx_model, optimizer_speed, python_package)
    tables = {maker.__name__: maker for maker in (*makers, modern_models, *gains, *others)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, action="append")
    parser.add_argument("--tensorflow-python", type=Path, help="a Python that has TensorFlow 2.19")
    parser.add_argument(
        "--export", type=Path, action="append", default=[], help="one more model for optimizer_gain"
    )
    arguments = parser.parse_args()
    if not os.environ.get("TAC_SHARED_DIR"):
        parser.error("set TAC_SHARED_DIR to the folder that holds models/ and problems/")
    for name in arguments.only or tables:
        with tempfile.TemporaryDirectory() as scratch:
            shared = Path(os.environ["TAC_SHARED_DIR"])
            tables[name](
                Setting(shared, Path(scratch), arguments.tensorflow_python, arguments.export)
            )


if __name__ == "__main__":
    main()
