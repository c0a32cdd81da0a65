"""Gives partitioned models to the real LiteRT.

follow    Are the product's plan and seeded random ones followed on the GPU, with right outputs?
faults    What does tune find on a GPU that is believed to run every op?
tune      XNNPACK and the built-in kernels as two devices: tune, then time the result afresh.
overhead  What the library adds to a run, and its size.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness.devices import GPU, XNNPACK, on_device, random_costs, run_report, trusting_gpu
from harness.programs import BIN, tacctl

TIMING = ["--cpu-time", "--runs", 41]


def runs_on_cpu(model: Path, out: Path) -> bool:
    run = on_device("partition", model, "-o", out, "--devices=CPU", "--verify", status=None)
    if run.returncode != 0:
        print(f"{model.stem}: left out: {run.stderr.strip().rpartition('.tflite: ')[2][:150]}")
    return bool(run.returncode == 0)


def follow(models: list[Path], out: Path, seeds: int) -> bool:
    verdicts = []
    for model in models:
        costs = out.with_suffix(".json")
        for seed in [None, *range(seeds)]:
            flags = [] if seed is None else random_costs(model, "GPU", seed, costs, *GPU)
            tacctl("partition", model, "-o", out, *GPU, *flags)
            report = run_report(out, "--original", model, status=None)
            rows = [row for row in report["partitions"] if row["device"] == "GPU"]
            verdicts.append(not report["problems"])
            print(
                f"{model.stem}, {'own plan' if seed is None else f'seed {seed}'}: "
                f"{sum(row['taken_ops'] for row in rows)} ops in {len(rows)} GPU partitions, "
                f"error {float(report['output_error']):.1e}",
                *report["problems"],
                sep="; ",
            )
    print(f"{sum(verdicts)} of {len(verdicts)} plans on {len(models)} models were followed rightly")
    return all(verdicts)


def faults(models: list[Path], out: Path, _: int) -> bool:
    for model in models:
        flags = [*trusting_gpu(out.parent), "--runs=5"]
        print(model.stem, on_device("tune", model, "-o", out, *flags).stdout, sep="\n")
        run_report(out, "--original", model)
    return True


def tune(models: list[Path], out: Path, _: int) -> bool:
    errors = []
    print("model: partitions, tuned / the faster alone, noise, predicted / measured")
    for model in models:
        on_device("tune", model, "-o", out, *XNNPACK, *TIMING, "--budget=60")
        report = run_report(out, "--original", model, *TIMING)
        alone = min(
            (stock for stock in report["stock"] if stock["outputs_match"]),
            key=lambda stock: stock["median_us"],
        )
        noise = (alone["third_quartile_us"] - alone["first_quartile_us"]) / alone["median_us"]
        predicted = report["predicted_us"] / report["median_us"]
        errors.append(abs(predicted - 1))
        print(
            f"{model.stem}: {len(report['partitions'])}, "
            f"{report['median_us'] / alone['median_us']:.3f} of {alone['name']}, "
            f"{noise:.3f}, {predicted:.3f}"
        )
    print(f"median error of the predicted time: {statistics.median(errors):.1%}")
    return True


def overhead(models: list[Path], out: Path, _: int) -> bool:
    for library in ("libLiteRtGpuAccelerator.so", "libtac_runtime.so"):
        subprocess.run(["llvm-strip-22", BIN / library, "-o", out], check=True)
        print(f"{library}: {out.stat().st_size / 1000:.0f} kB stripped")
    ratios = []
    for model in models:
        # One file with the same partitions, so that only the library differs.
        on_device("tune", model, "-o", out, *XNNPACK, "--runs=1", "--budget=0")
        saved = out.with_suffix(".measurements.json")
        measured = json.loads(saved.read_text())
        del measured["plan"]
        for op in measured["devices"][0]["ops"]:
            op["us"] = 1e6
        saved.write_text(json.dumps(measured))
        tacctl("partition", model, "-o", out, *XNNPACK, "--measurements", saved)
        report = run_report(out, *TIMING)
        ratios.append(report["median_us"] / report["stock"][0]["median_us"])
        print(f"{model.stem}: {ratios[-1]:.3f} of stock XNNPACK's time")
    print(f"median: {statistics.median(ratios):.3f}")
    return True


CHECKS: dict[str, Callable[[list[Path], Path, int], bool]] = {
    check.__name__: check for check in (follow, faults, tune, overhead)
}


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("check", choices=CHECKS)
    parser.add_argument("models", nargs="*", type=Path, help="by default, TAC_SHARED_DIR's")
    parser.add_argument("--seeds", type=int, default=1, help="random plans for each model")
    arguments = parser.parse_args()
    shared = os.environ.get("TAC_SHARED_DIR")
    models = arguments.models or (sorted(Path(shared, "models").glob("*.tflite")) if shared else [])
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "out.tflite")
        models = [model for model in models if runs_on_cpu(model, out)]
        if not models:
            parser.error("name models that run on the CPU, or set TAC_SHARED_DIR")
        return 0 if CHECKS[arguments.check](models, out, arguments.seeds) else 1


if __name__ == "__main__":
    sys.exit(main())
