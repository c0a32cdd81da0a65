"""Lays published latencies out as rows for `tacctl calibrate`, with a graph for each network."""

import csv
import gzip
import itertools
import math
import re
import statistics
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import networks
from networks import Layer, Module

# Networks that differ only in depth, width or a small block count as one family.
FAMILIES = """bagnet bninception diracnet dla efficientnet fbnet fdmobilenet ghostnet hardnet hrnet
mnasnet mobilenetv2 mobilenet peleenet proxylessnas regnet resnext spnasnet squeeze vovnet resnet
efficientformer mit vit"""

AI_HUB_RELEASE = "0.46.1"
S24 = "Samsung Galaxy S24"


class Row(NamedTuple):
    model: Path
    device: str
    latency_us: float
    family: str
    ops: str = ""


def family_of(model: str) -> str:
    return next(family for family in FAMILIES.split() if family in model.replace("deit", "vit"))


class Measurements:
    def __init__(self, data: Path, exported: Path | None, scratch: Path) -> None:
        self.data, self.scratch = data, scratch
        self.exported = exported and exported.resolve()
        kernels = [row for row in self.read("usc_gpu_per_op.csv") if row["model"] != "model"]
        self.usc = {
            model: networks.layers_from_kernels(rows)
            for model, rows in itertools.groupby(kernels, lambda row: row["model"])
        }
        with tarfile.open(data / "networks.tar.xz") as archive:
            archive.extractall(scratch)
        self.joined = self.read("networks_measured.tsv")
        self.ai_hub = [
            row
            for row in self.read("aihub_releases.csv.gz")
            if (row["release"], row["runtime"]) == (AI_HUB_RELEASE, "tflite")
        ]

    def read(self, name: str | Path) -> list[dict[str, str]]:
        path = self.data / name
        text = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        separator = "\t" if path.suffix == ".tsv" else ","
        return list(csv.DictReader(text.decode().splitlines(), delimiter=separator))

    def save(self, name: str, layers: list[Layer], quantized: bool) -> Path:
        path = self.scratch / f"{name}{'_int8' if quantized else ''}.mlir"
        if not path.exists():
            path.write_text(Module(layers, quantized).text)
        return path

    def usc_rows(self, phone: str, cores: str) -> Iterator[Row]:
        for row in self.read("usc_cnn_whole_model.csv"):
            if row["device"] == phone and row["cores"] in (cores, "gpu"):
                model, device = row["model"], "GPU" if row["cores"] == "gpu" else "CPU"
                path = self.save(model, self.usc[model], row["precision"] == "quant")
                yield Row(path, device, float(row["mean_us"]), family_of(model))
        for model, layers in self.usc.items():
            path = self.save(model, layers, False)
            for layer, (first, last) in zip(layers, Module(layers, False).op_ranges, strict=True):
                if layer.row:
                    us = float(layer.row[f"{phone}_us"])
                    yield Row(path, "GPU", us, family_of(model), f"{first}-{last}")
        graphs = {row["file"] for row in self.joined if row["source"].startswith("USC")}
        for row in self.read("usc_vit_whole_model.csv"):
            file = f"{row['model']}.{'float' if row['precision'] == 'float' else 'int8'}.tflite"
            if (row["device"], row["cores"]) == (phone, cores) and file in graphs:
                yield Row(self.scratch / file, "CPU", float(row["mean_us"]), family_of(file))

    def serial_share(self, phone: str, cores: str) -> float:
        """The median over USC's CNNs, by Amdahl's law from one of those cores and from all."""
        times: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for row in self.read("usc_cnn_whole_model.csv"):
            if row["device"] == phone:
                times[row["model"], row["precision"]][row["cores"]] = float(row["mean_us"])
        one, ideal = "1" + cores[1:], 1 / int(cores[0])
        ratio = statistics.median(
            own[cores] / own[one] for own in times.values() if cores in own and one in own
        )
        return min(1.0, max(0.0, (ratio - ideal) / (1 - ideal)))

    def paper_rows(self, column: str, device: str, quantized: bool) -> Iterator[Row]:
        for row in self.read("mobilenetv4_paper.csv"):
            if match := re.fullmatch(r"MobileNet-V([12])(?:-([\d.]+)x)?", row["model"]):
                build = networks.mobilenet_v1 if match[1] == "1" else networks.mobilenet_v2
                path = self.save(row["model"], build(float(match[2] or 1)), quantized)
                yield Row(path, device, 1000 * float(row[column]), row["model"])

    def pixel3_rows(self) -> Iterator[Row]:
        for row in self.read("pixel3_cpu_gpu_nnapi.csv"):
            if match := re.match(r"Mobilenet_V1_([\d.]+)_(\d+)", row["model"]):
                quantized = row["model_precision"] == "uint8"
                layers = networks.mobilenet_v1(float(match[1]), int(match[2]))
                path = self.save(match[0], layers, quantized)
                accelerator = ("DSP", "nnapi_ms") if quantized else ("GPU", "gpu_ms")
                for device, column in [("CPU", "cpu_4t_ms"), accelerator]:
                    yield Row(path, device, 1000 * float(row[column]), match[1])

    def joined_rows(self, profile: str, *sources: str) -> Iterator[Row]:
        """The rows of the table that joins graphs to times, from sources that start like these."""
        for row in self.joined:
            if row["profile"] == profile and row["source"].startswith(sources):
                path = self.scratch / row["file"]
                yield Row(path, row["device"], float(row["measured_us"]), row["family"])

    def ai_hub_times(self, phone: str, unit: str) -> dict[tuple[str, str, str], float]:
        """Of the models that ran on that unit alone, by model, component and precision."""
        others = [f"layers_{name}" for name in ("cpu", "gpu", "npu") if name != unit.lower()]
        return {
            (row["model"], row["component"], row["precision"]): float(row["latency_us"])
            for row in self.ai_hub
            if row["device"] == phone and all(row[column] == "0" for column in others)
        }

    def npu_rows(self, phone: str) -> Iterator[Row]:
        times = self.ai_hub_times(phone, "NPU")
        for row in self.joined:
            if row["device"] != "NPU":
                continue
            wanted = row["source"].split()[-1], "w8a8" if ".int8." in row["file"] else "float"
            for (model, _, precision), us in times.items():
                if (model, precision) == wanted:
                    yield Row(self.scratch / row["file"], "NPU", us, row["family"])
        yield from self.exported_rows(phone, "fitted.tsv")

    def exported_rows(self, phone: str, table: str) -> Iterator[Row]:
        if self.exported is None:
            return
        times = self.ai_hub_times(phone, "NPU")
        for row in self.read(self.exported / table):
            if (key := (row["model"], row["component"], row["precision"])) in times:
                yield Row(self.exported / row["file"], "NPU", times[key], row["family"])

    def cpu_time_over_s24(self, phone: str) -> tuple[float, int]:
        """The geometric mean over the models that both ran on the CPU, and their number."""
        own, s24 = self.ai_hub_times(phone, "CPU"), self.ai_hub_times(S24, "CPU")
        logs = [math.log(own[key] / s24[key]) for key in own if key in s24]
        return math.exp(statistics.mean(logs)), len(logs)
