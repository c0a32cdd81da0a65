"""The rule sets against the verdicts that real delegates gave on the shared graphs and models."""

import csv
import json
import lzma
import random
import re
import subprocess
import sys
import tarfile

import pytest
from ai_edge_litert import schema_py_generated as schema

from harness.programs import BIN, plan_of, tacctl
from harness.shared import SHARED, each_shared, needs_shared

SAMPLE = 250


def rows_of(path):
    with open(path, newline="") as table:
        return list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))


@needs_shared
def test_the_rules_agree_on_a_sample_of_small_graphs(tmp_path):
    with tarfile.open(SHARED / "conformance" / "cases.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    header, *rows = (tmp_path / "verdicts.tsv").read_text().splitlines()
    sample = [header, *random.Random(1).sample(rows, SAMPLE)]
    (tmp_path / "verdicts.tsv").write_text("\n".join(sample) + "\n")
    command = [sys.executable, SHARED / "conformance" / "score.py", BIN / "tacctl", tmp_path, "-v"]
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    scores = re.findall(r"(\w+): ([\d.]+)% of \d+ agree, (\d+) false takes", printed)
    assert [name for name, _, _ in scores] == ["gpu", "qnn", "hexagon"]
    assert all(float(share) >= 99 and wrong == "0" for _, share, wrong in scores), printed


def placed_operators(path):
    """The indices of the first subgraph's operators that a plan numbers: all but those that unpack
    weights."""
    model = schema.Model.GetRootAs(path.read_bytes())
    graph = model.Subgraphs(0)
    unpackers = (schema.BuiltinOperator.DEQUANTIZE, schema.BuiltinOperator.DENSIFY)
    weights, placed = set(), []
    for index in range(graph.OperatorsLength()):
        op = graph.Operators(index)
        code = model.OperatorCodes(op.OpcodeIndex())
        if max(code.BuiltinCode(), code.DeprecatedBuiltinCode()) in unpackers:
            buffer = model.Buffers(graph.Tensors(op.Inputs(0)).Buffer())
            if buffer.DataLength() or buffer.Size() or op.Inputs(0) in weights:
                weights.add(op.Outputs(0))
                continue
        placed.append(index)
    return placed


def indices(ranges):
    spans = [[int(end) for end in span.split("-")] for span in ranges.split(",") if span]
    return {index for span in spans for index in range(span[0], span[-1] + 1)}


@pytest.fixture
def model(path, tmp_path):
    if path.suffix != ".xz":
        return path
    (tmp_path / path.stem).write_bytes(lzma.decompress(path.read_bytes()))
    return tmp_path / path.stem


def recorded(path):
    rows = rows_of(SHARED / "conformance" / "models.tsv")
    return next((row for row in rows if row["model"] == path.name), None) or pytest.skip("no row")


def fails_to_load(plan, device):
    return any(f["device"] == device and f["fails_to_load"] for f in plan["delegate_faults"])


def check_gpu(model, row, placed):
    plan = plan_of(model, "--devices", "GPU", "--strategy", "delegate", "--no-rewrites")
    partitions = plan["graphs"][0]["partitions"]
    assert sum(len(partition["ops"]) for partition in partitions) == len(placed)
    on_gpu = {placed[op] for p in partitions if p["device"] == "GPU" for op in p["ops"]}
    if row["gpu"] == "fails":
        assert fails_to_load(plan, "GPU") and not on_gpu
    else:
        assert on_gpu == indices(row["gpu_delegated"]) & set(placed)
        # Where the interpreter lacked a custom op, nothing was recorded of loading.
        assert row["gpu"] == "unknown" or not fails_to_load(plan, "GPU")


def check_hexagon_and_npu(model, row, placed, tmp_path):
    profile = tmp_path / "chip.textproto"
    profile.write_text(
        'inherits: "galaxy_s24" devices { name: "GPU" support { rule_set: "hexagon_delegate" } }'
    )
    flags = ["--profile", profile, "--strategy", "delegate", "--no-rewrites", "--effort", "0"]
    tacctl("partition", model, *flags, "--plan", tmp_path / "plan", "--problem", tmp_path / "ops")
    ops = json.loads((tmp_path / "ops").read_text())["graphs"][0]["ops"]
    on_hexagon = {
        index
        for index, op in zip(placed, ops, strict=True)
        if "GPU" in op["cost_us"] or "GPU" in op.get("wrong_us", {})
    }
    assert on_hexagon == indices(row["hexagon_supported"]) & set(placed)
    plan = json.loads((tmp_path / "plan").read_text())
    assert fails_to_load(plan, "NPU") == (row["qnn"] == "fails")


@each_shared("models/*.tflite", "modern/*.tflite.xz")
def test_the_baselines_are_what_the_real_delegates_do(model, tmp_path):
    row, placed = recorded(model), placed_operators(model)
    check_gpu(model, row, placed)
    check_hexagon_and_npu(model, row, placed, tmp_path)
