"""Exports more of AI Hub's networks with LiteRT's own converter and quantizer.

The folder gets one file for each network and precision, and two tables that name their rows in AI
Hub's. A file that is already there is kept.
"""

import argparse
import csv
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import litert_torch
import torch
from ai_edge_quantizer import quantizer, recipe
from ai_edge_quantizer.utils import tfl_interpreter_utils

from ai_hub_networks import FITTED, HELD_BACK, Entry


def build(entry: Entry) -> Any:
    model = entry.build().eval()
    count = sum(weights.numel() for weights in model.parameters()) / 1e6
    if entry.million_parameters and abs(count / entry.million_parameters - 1) > 0.03:
        raise SystemExit(f"{entry.model} has {count}M parameters, not {entry.million_parameters}M")
    # The converter removes a scale of one and a shift of zero, which no trained network has.
    for weights in model.parameters():
        if weights.dim() == 1:
            weights.data += 1e-3 * torch.randn_like(weights)
    return model


def export_float(entry: Entry, path: Path) -> None:
    model = build(entry)
    if len(entry.input_shape) == 1:
        sample = torch.ones(1, *entry.input_shape, dtype=torch.int32)
    else:
        sample = torch.rand(1, *entry.input_shape)
        result = model(sample.permute(0, 3, 1, 2))
        results = result if isinstance(result, tuple) else (result,)
        images = [index for index, own in enumerate(results) if own.dim() == 4]
        # A vision transformer's results of rank 4 are attention keys and values, not images.
        is_transformer = entry.family == "vit"
        model = litert_torch.to_channel_last_io(model, [0], None if is_transformer else images)
    litert_torch.convert(model.eval(), (sample,)).export(str(path))


def export_int8(source: Path, path: Path) -> None:
    tool = quantizer.Quantizer(str(source), recipe.static_wi8_ai8())
    samples = tfl_interpreter_utils.create_random_normal_input_data(str(source), num_samples=1)
    path.write_bytes(tool.quantize(tool.calibrate(samples)).quantized_model)


def export(entry: Entry, folder: Path) -> Iterator[tuple[Path, str]]:
    """Each file, with AI Hub's name for its precision."""
    torch.manual_seed(0)
    partial, in_float = folder / "partial.tflite", folder / f"{entry.model}.float.tflite"
    if not in_float.exists():
        export_float(entry, partial)
        partial.rename(in_float)
    yield in_float, "float"
    if entry.has_int8:
        if not (in_int8 := folder / f"{entry.model}.int8.tflite").exists():
            export_int8(in_float, partial)
            partial.rename(in_int8)
        yield in_int8, "w8a8"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for table, entries in {"fitted.tsv": FITTED, "held_back.tsv": HELD_BACK}.items():
        rows = [
            (path.name, entry.model, entry.component, precision, entry.family)
            for entry in entries
            for path, precision in export(entry, folder)
        ]
        with open(folder / table, "w", newline="") as file:
            header = ("file", "model", "component", "precision", "family")
            csv.writer(file, delimiter="\t").writerows([header, *rows])


if __name__ == "__main__":
    with torch.no_grad():
        main()
