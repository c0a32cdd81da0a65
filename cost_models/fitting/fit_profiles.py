"""Fits the built-in profiles to published measurements. Run it through scripts/fit-profiles.

The linear fit is `tacctl calibrate`. This decides what each profile starts from and is fitted to,
then adds trees and estimates, and prints the errors on held-out families.
"""

import argparse
import csv
import json
import subprocess
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from google.protobuf import descriptor_pb2, message_factory, text_format

import estimates
import scores
import trees
from measurements import AI_HUB_RELEASE, S24, Measurements, Row
from trees import Prediction

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

USC = "Fitted to qed-usc/mobile-ml-benchmark at 40ba833a9c (MIT)"
HOSTED = "Fitted to TFLite's hosted-models page, tensorflow/docs-l10n at a8946c38a4 (Apache-2.0)"
PAPER = "Fitted to table 6 of arXiv 2404.10518"
AI_HUB = f"Fitted to qualcomm/ai-hub-models {AI_HUB_RELEASE} (BSD-3-Clause)"
PROXIES = "Fitted to the Galaxy S23 in arXiv 2404.10518, and to LiteRT-LM at 767d74f9 (Apache-2.0)"

NO_DSP = 'devices { name: "DSP" remove: true }'
MALI = "parallel_outputs: 0 winograd { min_channels: 64 min_tiles: 32 }"
METAL = """parallel_outputs: 0 support {
    unknown: "the GPU's rules are those of the delegate on Android, and were not checked on Metal"
}"""
ACCELERATOR = """devices {
    name: "GPU" support { rule_set: "gpu_accelerator" } keeps_integer_weights: true
}"""
ONLY_INTEGERS = """devices { name: "NPU" support {
    types: ["i8", "u8"]
    unknown: "the NPU is taken to run only 8-bit models, as AI Hub times no other on it; its other "
             "rules are those of the Snapdragon 8 Gen 3"
} }"""


class UscPhone(NamedTuple):
    column: str
    # The set of cores that the profile stands for, such as "3med".
    cores: str
    description: str
    gpu: str = ""


USC_PHONES = {
    "pixel4": UscPhone(
        "pixel4", "3med", "Pixel 4: Snapdragon 855 on 3 mid cores, Adreno 640, Hexagon 690"
    ),
    "galaxy_s10": UscPhone(
        "s10", "2large", "Galaxy S10: Exynos 9820 on 2 large cores, Mali G76", MALI
    ),
    "mi8_se": UscPhone("mi8se", "2large", "Mi 8 SE: Snapdragon 710 on 2 large cores, and its GPU"),
    "galaxy_a03s": UscPhone(
        "a03s", "4large", "Galaxy A03s: Helio P35 on 4 large cores, and its GPU"
    ),
    "iphone7": UscPhone("iphone7", "2large", "iPhone 7 on 2 large cores, and its GPU", METAL),
    "iphone_xs": UscPhone("iphonexs", "2large", "iPhone XS on 2 large cores, and its GPU", METAL),
}

# The name in AI Hub's tables, the chip, and what differs from the others.
SNAPDRAGONS = {
    "galaxy_s24": (S24, "Galaxy S24: Snapdragon 8 Gen 3", ""),
    "galaxy_s25": ("Samsung Galaxy S25", "Galaxy S25: Snapdragon 8 Elite", ""),
    "snapdragon_8_elite_gen5": ("Snapdragon 8 Elite Gen 5 QRD", "Snapdragon 8 Elite Gen 5", ""),
    "snapdragon_7_gen4": ("Snapdragon 7 Gen 4 QRD", "Snapdragon 7 Gen 4", ONLY_INTEGERS),
    "dragonwing_iq9075": ("Dragonwing IQ-9075 EVK", "Dragonwing IQ-9075", ""),
}


def profile_class(scratch: Path) -> Any:
    descriptors = scratch / "profile.desc"
    flags = ["-I", str(ROOT / "proto"), "--include_imports", "-o", str(descriptors)]
    subprocess.run(["protoc", *flags, "tac/v1/profile.proto"], check=True)
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptors.read_bytes()).file
    return message_factory.GetMessages(files)["tac.v1.Profile"]


def device_of(profile: Any, name: str) -> Any:
    return next(device for device in profile.devices if device.name == name)


class Fitter:
    def __init__(self, data: Path, exported: Path | None, tacctl: Path, scratch: Path) -> None:
        self.tacctl, self.scratch = tacctl, scratch
        self.tables = Measurements(data, exported, scratch)
        self.profile_class = profile_class(scratch)
        self.xnnpack = self.load(
            HERE.parent / "calibration" / "xnnpack_fast_int8.textproto"
        ).devices[0]
        self.fitted: dict[str, Any] = {}
        self.held_out: dict[str, list[Prediction]] = {}
        self.held_back: dict[str, list[Prediction]] = {}
        self.pixel4_cpus: dict[str | None, Any] = {}
        self.older_snapdragon: Any = None

    def run(self, *arguments: str | Path) -> str:
        command = [self.tacctl, *arguments]
        result = subprocess.run(command, capture_output=True, text=True)
        if result.returncode != 0:
            raise SystemExit(result.stderr)
        return result.stdout

    def load(self, path: Path) -> Any:
        return text_format.Parse(self.run("profiles", path), self.profile_class())

    def save(self, profile: Any) -> Path:
        path = self.scratch / "saved.textproto"
        path.write_text(text_format.MessageToString(profile))
        return path

    def derive(self, parent: Any, *overrides: str) -> Any:
        path = self.scratch / "derived.textproto"
        path.write_text("\n".join([f'inherits: "{self.save(parent)}"', *overrides]))
        return self.load(path)

    def calibrate(
        self, start: Any, rows: Iterable[Row], source: str, *flags: str
    ) -> tuple[Any, list[Prediction]]:
        """Also returns each measurement with its prediction by a fit that held out its family."""
        table, out = self.scratch / "table.csv", self.scratch / "fitted.textproto"
        with open(table, "w", newline="") as file:
            csv.writer(file).writerows([Row._fields, *rows])
        options = ["--source", source, "--predictions", "-", *flags]
        printed = self.run("calibrate", table, "--profile", self.save(start), "-o", out, *options)
        return self.load(out), json.loads(printed)

    def predict(self, profile: Any, rows: Iterable[Row]) -> list[Prediction]:
        """Predicts the rows with the profile unchanged, and stores that as `left_out_us`."""
        own = list(rows)
        predictions = self.calibrate(profile, own, "-")[1] if own else []
        return [row | {"left_out_us": row["before_us"]} for row in predictions]

    def profile(self, name: str) -> Any:
        """Fits it on first use, as some profiles start from others."""
        if name not in self.fitted:
            fit = self.usc_phone if name in USC_PHONES else self.snapdragon
            self.fitted[name], self.held_out[name] = (
                self.pixel3() if name == "pixel3" else fit(name)
            )
            self.fitted[name].name = name
        return self.fitted[name]

    def cpu_rows(self, name: str) -> list[Row]:
        phone = USC_PHONES[name]
        return [r for r in self.tables.usc_rows(phone.column, phone.cores) if r.device == "CPU"]

    def pixel4_cpu_without(self, family: str | None) -> Any:
        """The starting profile, with its CPU fitted to the Pixel 4's other families."""
        if family not in self.pixel4_cpus:
            rows = [row for row in self.cpu_rows("pixel4") if row.family != family]
            start = self.load(HERE / "start.textproto")
            self.pixel4_cpus[family], _ = self.calibrate(start, rows, USC)
        return self.pixel4_cpus[family]

    def cpu_held_out(self, name: str) -> list[Prediction]:
        """For a CPU that starts from the Pixel 4's. Both fits must leave the family out."""
        rows, predictions = self.cpu_rows(name), []
        for family in sorted({row.family for row in rows}):
            others = [row for row in rows if row.family != family]
            profile, _ = self.calibrate(self.pixel4_cpu_without(family), others, USC)
            predictions += self.predict(profile, (row for row in rows if row.family == family))
        return predictions

    def usc_phone(self, name: str) -> tuple[Any, list[Prediction]]:
        phone, start = USC_PHONES[name], self.load(HERE / "start.textproto")
        if name != "pixel4":
            start = self.derive(
                self.pixel4_cpu_without(None), NO_DSP, f'devices {{ name: "GPU" {phone.gpu} }}'
            )
        profile, rows = self.calibrate(start, self.tables.usc_rows(phone.column, phone.cores), USC)
        cpu, gpu = device_of(profile, "CPU"), device_of(profile, "GPU")
        if name != "pixel4":
            rows = [row for row in rows if row["device"] != "CPU"] + self.cpu_held_out(name)
            scores.record(profile, "CPU", rows)
        corrected = trees.correct_held_out(rows, "GPU")
        if scores.median_error(corrected, "GPU") < scores.median_error(rows, "GPU"):
            trees.store(rows, gpu)
            gpu.correction.provenance.source = USC
            rows = corrected
            scores.record(profile, "GPU", rows)
        estimates.fill_products(gpu)
        estimates.fill_from_xnnpack(cpu, self.xnnpack)
        cpu.threads.count = cpu.threads.cores = int(phone.cores[0])
        cpu.threads.serial_share = round(self.tables.serial_share(phone.column, phone.cores), 3)
        cpu.threads.provenance.estimate, cpu.threads.provenance.source = False, USC
        if name == "pixel4":
            on_dsp = self.tables.paper_rows("pixel4_hexagon_int8_ms", "DSP", True)
            profile, more = self.calibrate(profile, on_dsp, PAPER)
            rows += more
        profile.description = phone.description
        return profile, rows

    def start_from_pixel4(self, thread_count: int, *overrides: str) -> Any:
        profile = self.derive(self.profile("pixel4"), *overrides)
        # The trees have learnt the quirks of one GPU.
        device_of(profile, "GPU").ClearField("correction")
        threads = device_of(profile, "CPU").threads
        threads.count = threads.cores = thread_count
        estimates.mark(threads, "The serial share is that of pixel4")
        return profile

    def pixel3(self) -> tuple[Any, list[Prediction]]:
        source = f"{HOSTED}; 8-bit NNAPI is taken to be the DSP"
        start = self.start_from_pixel4(4)
        profile, rows = self.calibrate(start, self.tables.pixel3_rows(), source)
        # One MobileNet predicts another far better than it predicts the page's other networks.
        for accuracy in profile.accuracy:
            accuracy.range_factor = max(accuracy.range_factor, 1.5)
        profile.description = "Pixel 3: Snapdragon 845 on 4 threads, Adreno 630, Hexagon 685"
        return profile, rows

    def language_model_rows(self) -> Iterable[Row]:
        """Only their ops' time: the runtime keeps the cache, and these graphs do not name it."""
        for row in self.tables.joined_rows("galaxy_s24", "litert_lm"):
            plan = json.loads(self.run("partition", row.model, "--devices", "CPU", "--json"))[
                "plan"
            ]
            count = sum(len(part["ops"]) for part in plan["graphs"][0]["partitions"])
            yield row._replace(ops=f"0-{count - 1}", family="language model")

    def s24_without_npu(self) -> tuple[Any, list[Prediction]]:
        if self.older_snapdragon is None:
            start = self.start_from_pixel4(4, NO_DSP, ACCELERATOR)
            # pixel4 has the slow kernels of an older TFLite, and these chips run today's LiteRT.
            estimates.fill_from_xnnpack(device_of(start, "CPU"), self.xnnpack, replaces=True)
            rows = [
                *self.tables.paper_rows("s23_cpu_int8_ms", "CPU", True),
                *self.tables.paper_rows("s23_gpu_fp16_ms", "GPU", False),
                *self.tables.joined_rows("galaxy_s24", "arXiv"),
            ]
            # By the GPU's rules, part of MobileNetV4's hybrids would count as the CPU's time.
            rows = [
                row._replace(family="mobilenetv4" if "MNv4" in row.model.name else "mobilenet")
                for row in rows
                if row.device == "CPU" or "Hybrid" not in row.model.name
            ]
            # The paper's appendix B says that it used one core.
            threads = device_of(start, "CPU").threads
            scale = threads.serial_share + (1 - threads.serial_share) / threads.count
            rows = [
                row._replace(latency_us=row.latency_us * scale) if row.device == "CPU" else row
                for row in rows
            ]
            rows += self.language_model_rows()
            self.older_snapdragon = self.calibrate(start, rows, PROXIES, "--estimate")
        profile, predictions = self.older_snapdragon
        return self.derive(profile, (HERE / "npu.textproto").read_text()), predictions

    def snapdragon(self, name: str) -> tuple[Any, list[Prediction]]:
        phone, chip, overrides = SNAPDRAGONS[name]
        start, proxies = self.s24_without_npu()
        if phone != S24:
            factor, count = self.tables.cpu_time_over_s24(phone)
            source = f"galaxy_s24's, by the ratio of CPU times on {count} of AI Hub's models"
            for device in ("CPU", "GPU"):
                estimates.scale(device_of(start, device), factor, source)
            del start.accuracy[:]
        timed = list(self.tables.npu_rows(phone))
        profile, rows = self.calibrate(start, [r for r in timed if r.family != "video"], AI_HUB)
        if videos := self.predict(profile, (row for row in timed if row.family == "video")):
            estimates.fill_volumes(device_of(profile, "NPU"), videos)
        profile = self.derive(profile, overrides)
        held_back = self.tables.exported_rows(phone, "held_back.tsv")
        self.held_back[name] = self.predict(profile, held_back)
        profile.description = f"{chip}. Its NPU is fitted; its CPU and GPU are estimates"
        return profile, rows + (proxies if phone == S24 else [])


def plot(predictions: list[dict[str, Any]], path: Path) -> None:
    import matplotlib.pyplot as plt

    plt.rcParams |= {"svg.hashsalt": "tac", "svg.fonttype": "none"}
    figure, axes = plt.subplots(figsize=(6, 5), layout="constrained")
    for label, device, subject in [
        ("CPU, float", "CPU", "whole float models"),
        ("CPU, int8", "CPU", "whole 8-bit models"),
        ("CPU, float transformers", "CPU", "whole float transformers"),
        ("CPU, int8 transformers", "CPU", "whole 8-bit transformers"),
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
    names = [*USC_PHONES, "pixel3", *SNAPDRAGONS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of published latencies")
    parser.add_argument("--exported", type=Path, help="the output folder of export_networks.py")
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="what to fit")
    parser.add_argument("--tacctl", type=Path, default=ROOT / "build" / "bin" / "tacctl")
    parser.add_argument("--profiles", type=Path, default=ROOT / "hardware" / "profiles")
    parser.add_argument("--plot", type=Path, help="draw predicted against measured, as SVG")
    parser.add_argument("--predictions", type=Path, help="write the held-out predictions, as JSON")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        fitter = Fitter(arguments.data, arguments.exported, arguments.tacctl, Path(scratch))
        texts = {
            name: fitter.run("profiles", fitter.save(fitter.profile(name)))
            for name in arguments.only
        }
    for name, text in texts.items():
        (arguments.profiles / f"{name}.textproto").write_text(text)
    scores.print_table(fitter.held_out)
    scores.print_held_back(fitter.held_back, fitter.fitted)
    if arguments.plot and "pixel4" in fitter.held_out:
        plot(fitter.held_out["pixel4"], arguments.plot)
    if arguments.predictions:
        arguments.predictions.write_text(json.dumps(fitter.held_out))


if __name__ == "__main__":
    main()
