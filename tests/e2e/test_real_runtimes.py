"""Gives graphs and partitioned models to LiteRT's GPU accelerator and to Qualcomm's compiler.

These tests take samples; scripts/check-rules takes everything.
"""

import os
import subprocess
import sys

import numpy as np
import pytest

import check_rules
from harness.builder import Model, table
from harness.models import cache_update, chain
from harness.programs import EXAMPLES, ROOT, tacctl
from harness.shared import SHARED, needs_shared
from runtimes import QualcommCompiler

needs_vulkan = pytest.mark.skipif(not check_rules.VULKAN.exists(), reason="no mesa-lavapipe")
needs_qualcomm = pytest.mark.skipif(not check_rules.QUALCOMM.exists(), reason="no QNN compiler")
RULE_SETS = [
    pytest.param("gpu_accelerator", marks=needs_vulkan),
    pytest.param("qualcomm_npu", marks=needs_qualcomm),
]


def check(*arguments):
    """The checker forks, so it gets a process without the threads of other tests."""
    environment = os.environ | {"PYTHONPATH": f"{ROOT}/tests/e2e:{ROOT}/device"}
    command = [sys.executable, "-B", check_rules.__file__, *arguments]
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert run.returncode == 0 and ": 0 disagreements" in run.stdout, run.stdout + run.stderr


@pytest.mark.parametrize("rule_set", RULE_SETS)
def test_the_rules_foresee_each_outcome(rule_set, tmp_path):
    model = Model()
    g = model.main
    options = table("CumsumOptions", reverse=True)
    g.returns(g.op("CUMSUM", [g.input([2, 2, 6, 4]), g.ints(3)], options=options))
    graphs = [
        chain("TANH").save(tmp_path / "taken.tflite"),
        chain("ZEROS_LIKE").save(tmp_path / "refused.tflite"),
        model.save(tmp_path / "faulty.tflite"),
    ]
    check("graphs", *graphs, "--rule-set", rule_set)


@needs_shared
@pytest.mark.parametrize("rule_set", RULE_SETS)
def test_the_rules_agree_on_a_sample_of_graphs(rule_set):
    check("graphs", "--sample", "20", "--rule-set", rule_set)


@needs_shared
@needs_vulkan
def test_the_accelerator_takes_every_op_of_each_gpu_file():
    names = ["blazeface_short_fp16", "conformer_torchaudio", "movenet_lightning_int8"]
    models = [SHARED / "models" / f"{name}.tflite" for name in names]
    check("models", *models, "--rule-set", "gpu_accelerator", "--strategy", "first-fit")


@needs_shared
@needs_qualcomm
def test_qualcomms_compiler_compiles_the_composites_or_there_is_a_warning():
    names = [
        "blazeface_full_sparse",
        "dtln_stage2_hybrid",
        "keyword_svdf_int8",
        "kws_dscnn_int16x8",
        "wakeword_okay_nabu_int8",
        "yamnet_metadata",
    ]
    models = [SHARED / "models" / f"{name}.tflite" for name in names]
    models.append(SHARED / "modern" / "minilm_int4b32.tflite.xz")
    check("models", *models, "--rule-set", "qualcomm_npu")


@needs_qualcomm
@pytest.mark.parametrize("axis", [2, 3])
def test_qualcomms_compiler_takes_a_cache_update_only_once_it_is_rewritten(axis, tmp_path):
    model, out = cache_update(axis).save(tmp_path / "m.tflite"), tmp_path / "out.tflite"
    flags = ["--profile", "galaxy_s25", "--pin", "type:dynamic_update_slice=NPU"]
    tacctl("partition", model, *flags, "-o", out)
    compiler = QualcommCompiler(check_rules.QUALCOMM)
    assert compiler.judge(model).outcome != "takes"
    assert compiler.judge(out).outcome == "takes"


@needs_vulkan
def test_the_example_runs_gpu_steps_on_the_accelerator(tmp_path):
    model = chain("TANH", "LOG_SOFTMAX", shape=(1, 4)).save(tmp_path / "m.tflite")
    profile = EXAMPLES / "gpu_accelerator.textproto"
    tacctl("partition", model, "--profile", profile, "--pin", "type:tanh=GPU", "--split", tmp_path)
    x = np.array([[-1, 0, 0.5, 2]], np.float32)
    np.save(tmp_path / "x.npy", x)
    driver = next(check_rules.VULKAN.glob("share/vulkan/icd.d/lvp_icd*.json"))
    run = subprocess.run(
        [sys.executable, EXAMPLES / "run_manifest.py", tmp_path, tmp_path / "x.npy", "--gpu=GPU"],
        env=os.environ | {"VK_DRIVER_FILES": str(driver)},
        capture_output=True,
        text=True,
    )
    assert "Initializing WebGPU" in run.stderr, run.stderr
    values = np.array(run.stdout.split("[[")[1].split("]]")[0].split(), float)
    assert values == pytest.approx(np.tanh(x[0]) - np.log(np.exp(np.tanh(x)).sum()), abs=0.01)
