"""Writes the tests' ONNX models into a folder, as seeds for the fuzzer."""

import sys
from pathlib import Path

import onnx

for source in Path(__file__).parents[1].glob("e2e/data/onnx/*.onnxtxt"):
    onnx.save(onnx.parser.parse_model(source.read_text()), Path(sys.argv[1], f"{source.stem}.onnx"))
