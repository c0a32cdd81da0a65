"""Fits the built-in profiles to published measurements. Run it through scripts/fit-profiles.

The fitting itself is `tacctl calibrate`. This builds the networks that were measured, as far as
their costs can tell them apart, and lays the measurements out as its tables.
"""

import argparse
import csv
import itertools
import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import networks
from networks import Layer, Module

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

USC = "Fitted to qed-usc/mobile-ml-benchmark at 40ba833a9c (MIT), TFLite 2.10"
HOSTED = "Fitted to TFLite's hosted-models page, tensorflow/docs-l10n at a8946c38a4 (Apache-2.0)"
PAPER = "Fitted to table 6 of arXiv 2404.10518"
AI_HUB = "Fitted to quic/ai-hub-models at 52c080d2 (BSD-3-Clause)"

# Networks that differ only in depth, width or a small block count as one family.
FAMILIES = """bagnet bninception diracnet dla efficientnet fbnet fdmobilenet ghostnet hardnet hrnet
mnasnet mobilenetv2 mobilenet peleenet proxylessnas regnet resnext spnasnet squeeze vovnet resnet"""

# model, device, latency_us, family, ops
Row = tuple[Path, str, float, str, str]


def family_of(model: str) -> str:
    return next(family for family in FAMILIES.split() if family in model)


class Fitter:
    def __init__(self, data: Path, tacctl: Path, scratch: Path) -> None:
        self.data, self.tacctl, self.scratch = data, tacctl, scratch
        kernels = [row for row in self.read("usc_gpu_per_op.csv") if row["model"] != "model"]
        self.usc = {
            model: networks.layers_from_kernels(rows)
            for model, rows in itertools.groupby(kernels, lambda row: row["model"])
        }

    def read(self, name: str) -> list[dict[str, str]]:
        with open(self.data / name, newline="") as file:
            return list(csv.DictReader(file))

    def save(self, name: str, layers: list[Layer], quantized: bool) -> Path:
        path = self.scratch / f"{name}{'_int8' if quantized else ''}.mlir"
        path.write_text(Module(layers, quantized).text)
        return path

    def derive(self, parent: Path, overrides: str) -> Path:
        path = self.scratch / "derived.textproto"
        path.write_text(f'inherits: "{parent}"\n{overrides}')
        return path

    def calibrate(self, start: Path, out: Path, rows: list[Row], source: str, *flags: str) -> Any:
        """Returns each measurement with its prediction by a fit that held out its family."""
        table, predictions = self.scratch / "table.csv", self.scratch / "predictions.json"
        with open(table, "w", newline="") as file:
            csv.writer(file).writerows([("model", "device", "latency_us", "family", "ops"), *rows])
        print(f"{out.stem}: {source}", flush=True)
        options = ["--profile", start, "-o", out, "--source", source, "--predictions", predictions]
        subprocess.run([self.tacctl, "calibrate", table, *map(str, options), *flags], check=True)
        return json.loads(predictions.read_text())

    def usc_rows(self, phone: str, cores: str) -> Iterator[Row]:
        for row in self.read("usc_cnn_whole_model.csv"):
            if row["device"] == phone and row["cores"] in (cores, "gpu"):
                model, on_gpu = row["model"], row["cores"] == "gpu"
                path = self.save(model, self.usc[model], row["precision"] == "quant")
                yield path, "GPU" if on_gpu else "CPU", float(row["mean_us"]), family_of(model), ""
        for model, layers in self.usc.items():
            path = self.save(model, layers, False)
            for layer, (first, last) in zip(layers, Module(layers, False).op_ranges, strict=True):
                if layer.row:
                    us = float(layer.row[f"{phone}_us"])
                    yield path, "GPU", us, family_of(model), f"{first}-{last}"

    def paper_rows(self, column: str, device: str, quantized: bool) -> Iterator[Row]:
        for row in self.read("mobilenetv4_paper.csv"):
            if match := re.fullmatch(r"MobileNet-V([12])(?:-([\d.]+)x)?", row["model"]):
                build = networks.mobilenet_v1 if match[1] == "1" else networks.mobilenet_v2
                path = self.save(row["model"], build(float(match[2] or 1)), quantized)
                yield path, device, 1000 * float(row[column]), row["model"], ""

    def pixel3_rows(self) -> Iterator[Row]:
        for row in self.read("pixel3_cpu_gpu_nnapi.csv"):
            if match := re.match(r"Mobilenet_V1_([\d.]+)_(\d+)", row["model"]):
                quantized = row["model_precision"] == "uint8"
                layers = networks.mobilenet_v1(float(match[1]), int(match[2]))
                path = self.save(match[0], layers, quantized)
                accelerator = ("DSP", "nnapi_ms") if quantized else ("GPU", "gpu_ms")
                for device, column in [("CPU", "cpu_4t_ms"), accelerator]:
                    yield path, device, 1000 * float(row[column]), match[1], ""

    def npu_rows(self) -> Iterator[Row]:
        known = {
            "mobilenet_v2": networks.mobilenet_v2(1),
            "resnet18": self.usc["resnet18"],
            "resnet50": networks.bottleneck_resnet(50),
            "resnet101": networks.bottleneck_resnet(101),
            "resnext50": networks.bottleneck_resnet(50, 128, 32),
            "resnext101": networks.bottleneck_resnet(101, 256, 32),
            "squeezenet1_1": self.usc["squeezenet_v1_1"],
            "wideresnet50": networks.bottleneck_resnet(50, 128),
        }
        for row in self.read("qualcomm_aihub_tflite.csv"):
            if row["device"] == "Samsung Galaxy S24" and row["model"] in known:
                path = self.save(row["model"], known[row["model"]], row["precision"] == "w8a8")
                yield path, "NPU", 1000 * float(row["latency_ms"]), row["model"], ""

    def fit_all(self, folder: Path) -> dict[str, Any]:
        """Writes the profiles, and returns the held-out predictions of two of them."""
        start, pixel4 = HERE / "start.textproto", folder / "pixel4.textproto"
        about = ["--description", "Pixel 4: Snapdragon 855 on 3 mid cores, Adreno 640, Hexagon 690"]
        held_out = {
            "pixel4": self.calibrate(
                start, pixel4, list(self.usc_rows("pixel4", "3med")), USC, *about
            )
        }
        rows = list(self.paper_rows("pixel4_hexagon_int8_ms", "DSP", True))
        self.calibrate(pixel4, pixel4, rows, PAPER, *about)

        about = ["--description", "Pixel 3: Snapdragon 845 on 4 threads, Adreno 630, Hexagon 685"]
        source = f"{HOSTED}; 8-bit NNAPI is taken to be the DSP"
        held_out["pixel3"] = self.calibrate(
            pixel4, folder / "pixel3.textproto", list(self.pixel3_rows()), source, *about
        )

        no_dsp = 'devices { name: "DSP" remove: true }\n'
        mali = (
            'devices { name: "GPU" parallel_outputs: 0'
            " winograd { min_channels: 64 min_tiles: 32 } }"
        )
        about = ["--description", "Galaxy S10: Exynos 9820 on 2 large cores, Mali G76"]
        rows = list(self.usc_rows("s10", "2large"))
        self.calibrate(
            self.derive(pixel4, no_dsp + mali), folder / "galaxy_s10.textproto", rows, USC, *about
        )

        s24 = folder / "galaxy_s24.textproto"
        about = ["--description", "Galaxy S24: Snapdragon 8 Gen 3 NPU; CPU and GPU are estimates"]
        rows = [
            *self.paper_rows("s23_cpu_int8_ms", "CPU", True),
            *self.paper_rows("s23_gpu_fp16_ms", "GPU", False),
        ]
        older = self.derive(pixel4, no_dsp + (HERE / "npu.textproto").read_text())
        self.calibrate(older, s24, rows, f"{PAPER}, which has the Galaxy S23", "--estimate", *about)
        self.calibrate(s24, s24, list(self.npu_rows()), AI_HUB, *about)
        return held_out


def plot(predictions: list[dict[str, Any]], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams |= {"svg.hashsalt": "tac", "svg.fonttype": "none"}
    figure, axes = plt.subplots(figsize=(6, 5), layout="constrained")
    for label, device, subject in [
        ("CPU, float", "CPU", "whole float models"),
        ("CPU, int8", "CPU", "whole 8-bit models"),
        ("GPU", "GPU", "whole float models"),
    ]:
        own = [p for p in predictions if (p["device"], p["subject"]) == (device, subject)]
        measured, predicted = (
            [p[key] / 1000 for p in own] for key in ("measured_us", "left_out_us")
        )
        axes.loglog(measured, predicted, ".", label=label)
    axes.axline((1, 1), (10, 10), color="gray", linewidth=0.5)
    axes.set(xlabel="measured, ms", ylabel="predicted, ms", title="Pixel 4, each family left out")
    axes.legend()
    figure.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published latencies")
    parser.add_argument("--tacctl", type=Path, default=ROOT / "build" / "bin" / "tacctl")
    parser.add_argument("--profiles", type=Path, default=ROOT / "hardware" / "profiles")
    parser.add_argument("--plot", type=Path, help="draw predicted against measured, as SVG")
    parser.add_argument("--predictions", type=Path, help="write the held-out predictions, as JSON")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        held_out = Fitter(arguments.data, arguments.tacctl, Path(scratch)).fit_all(
            arguments.profiles.resolve()
        )
    if arguments.plot:
        plot(held_out["pixel4"], arguments.plot)
    if arguments.predictions:
        arguments.predictions.write_text(json.dumps(held_out))


if __name__ == "__main__":
    main()
