"""The optimizer on public models, and on the graphs that the classic GPU delegate gets wrong."""

import csv
import os
import subprocess
import sys
import tarfile

from harness.optimizing import interface_of, optimize
from harness.programs import plan_of, tacctl
from harness.shared import SHARED, each_shared, needs_shared, shared_tool

# The others take up to a minute each: TAC_ALL_MODELS=1 scripts/test -R end-to-end
MODERN = ["modern/*.xz"] if os.environ.get("TAC_ALL_MODELS") else ["modern/minilm.*"]
NEARLY_ALL_ON_THE_GPU = {"conformer_torchaudio", "minilm", "vit_base", "whisper_enc"}


def gpu_of(prediction):
    return next(own for own in prediction["delegates"] if own["device"] == "GPU")


@each_shared("models/*.tflite", *MODERN)
def test_a_public_model(path, tmp_path):
    if path.suffix == ".xz":
        packed, path = path, tmp_path / path.stem
        subprocess.run(
            [sys.executable, SHARED / "tools" / "with_weights.py", packed, path], check=True
        )
    output = tmp_path / "optimized.tflite"
    optimization = optimize(path, output)
    if path.stem in NEARLY_ALL_ON_THE_GPU:
        gpu = gpu_of(optimization["after"])
        assert gpu["offloaded_ops"] >= 0.95 * optimization["after"]["ops"]
        assert gpu["wrong_ops"] == 0
    assert plan_of(path, "--optimize")["predicted_us"] <= plan_of(path)["predicted_us"] * 1.000001
    if not optimization["changes"]:
        return
    assert interface_of(output) == interface_of(path)
    original_does_not_run = 3
    assert shared_tool("same_outputs").main(path, output) in (0, original_does_not_run)


@needs_shared
def test_the_graphs_that_the_gpu_delegate_fails_on_or_gets_wrong(tmp_path):
    with tarfile.open(SHARED / "conformance" / "cases.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with open(tmp_path / "verdicts.tsv", newline="") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    faults = [row["case"] for row in rows if row["gpu"] in ("fails", "wrong")]
    output, whole = tmp_path / "optimized.tflite", 0
    for case in faults:
        print("checking", case)
        path = tmp_path / "cases" / f"{case}.tflite"
        after = optimize(path, output)["after"]
        gpu = gpu_of(after)
        assert not gpu["fails_to_load"]
        assert gpu["wrong_ops"] == 0
        assert shared_tool("same_outputs").main(path, output) == 0
        whole += gpu["offloaded_ops"] == after["ops"]
    assert whole >= 0.8 * len(faults)


@needs_shared
def test_field_cases(tmp_path):
    cases = SHARED / "field_cases"
    after = optimize(cases / "shared_op_version.tflite", tmp_path / "out.tflite")["after"]
    assert gpu_of(after)["offloaded_ops"] == 12
    assert (
        "likely to overflow fp16 on the GPU"
        in tacctl("partition", cases / "sum_overflow.mlir").stderr
    )
    assert not tacctl("partition", cases / "sum_overflow.mlir", "--devices", "CPU").stderr
    on_npu = ["--profile", "galaxy_s25", "--pin", "type:sum=NPU"]
    warnings = tacctl("partition", cases / "sum_overflow.mlir", *on_npu).stderr
    assert "likely to overflow fp16 on the NPU" in warnings


@needs_shared
def test_weights_that_no_rewrite_can_widen_are_left_to_the_host(tmp_path):
    path, output = SHARED / "models" / "qwen_fc_int4_blockwise.tflite", tmp_path / "out.tflite"
    optimization = optimize(path, output, "--devices", "GPU")
    assert gpu_of(optimization["before"])["fails_to_load"]
    assert not gpu_of(optimization["after"])["fails_to_load"]
    assert shared_tool("same_outputs").main(path, output) == 0


@needs_shared
def test_the_stock_baseline_follows_the_signatures_weights():
    path = SHARED / "models" / "toy_llm_kv_cache_multisig.tflite"
    plans = [
        plan_of(path, "--signature-weight", "signature_1=9", *flags)
        for flags in ([], ["--optimize"])
    ]
    before, after = (
        next(b for b in plan["baselines"] if b["strategy"] == "stock") for plan in plans
    )
    assert before["predicted_us"] == after["predicted_us"]
