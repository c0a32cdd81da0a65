"""Versions, dynamic shapes and decompositions agree with LiteRT's converter and kernels."""

import lzma

import pytest

from harness.builder import load
from harness.programs import offloaded, plan_of, problem_of, tacctl
from harness.shared import SHARED, needs_shared

INT8 = "!quant.uniform<i8:f32, 0.1>"
INT4 = "!quant.uniform<i4:f32, 0.1>"


def per_channel(axis):
    return f"!quant.uniform<i8:f32:{axis}, {{0.1, 0.2, 0.3, 0.4}}>"


def one_op(folder, op, operands, result, body=""):
    """`operands` are the types of %0, %1 and so on. Those that `body` defines are no arguments."""
    names = [f"%v{index}" for index in range(len(operands))]
    arguments = [f"{n}: {t}" for n, t in zip(names, operands, strict=True) if f"{n} =" not in body]
    name, _, attributes = op.partition(" ")
    (folder / "m.mlir").write_text(f"""func.func @main({", ".join(arguments)}) -> {result} {{
      {body}
      %r = "{name}"({", ".join(names)}) {attributes} : ({", ".join(operands)}) -> {result}
      return %r : {result} }}""")
    return folder / "m.mlir"


@pytest.mark.parametrize(
    ("op", "data", "weights", "version"),
    [
        ("conv_2d", "f32", "4x1x1x4xf32", 1),
        ("conv_2d", "f32", f"4x1x1x4x{INT8}", 2),
        ("conv_2d", INT8, f"4x1x1x4x{per_channel(0)}", 3),
        ("conv_2d", "f32", f"4x1x1x4x{per_channel(0)}", 5),
        ("conv_2d", "f32", "4x1x1x2xf32", 6),
        ("conv_2d", INT8, f"4x1x1x2x{INT8}", 6),
        ("conv_2d", INT8, f"4x1x1x4x{INT4}", 7),
        ("depthwise_conv_2d", "f32", f"1x1x1x4x{per_channel(3)}", 6),
        ("depthwise_conv_2d", INT8, f"1x1x1x4x{INT4}", 7),
    ],
)
def test_the_version_of_a_convolution(op, data, weights, version, tmp_path):
    attributes = (
        '{fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, '
        "stride_w = 1 : i32, depth_multiplier = 1 : i32}"
    )
    image = f"tensor<1x8x8x4x{data}>"
    operands = [image, f"tensor<{weights}>", "tensor<4xf32>"]
    model = one_op(tmp_path, f"tfl.{op} {attributes}", operands, image)
    tacctl("convert", model, "-o", tmp_path / "out.tflite")
    assert load(tmp_path / "out.tflite").operatorCodes[0].version == version


@needs_shared
def test_the_dsp_refuses_a_grouped_convolution():
    problem = problem_of(SHARED / "field_cases" / "grouped_int8.mlir")
    assert "DSP" not in problem["graphs"][0]["ops"][0]["cost_us"]


@pytest.mark.parametrize(
    ("op", "constants", "result", "is_dynamic"),
    [
        ("tfl.slice", [], "tensor<4xf32>", False),
        ("tfl.slice", [2], "tensor<?xf32>", True),
        ("tfl.strided_slice {offset = true}", [2, 3], "tensor<4xf32>", False),
        ("tfl.strided_slice {offset = true}", [2], "tensor<4xf32>", True),
        ("tfl.strided_slice", [2, 3], "tensor<4xf32>", True),
    ],
)
def test_a_slice_at_a_run_time_position(op, constants, result, is_dynamic, tmp_path):
    operands = ["tensor<8xf32>", *["tensor<1xi32>"] * (3 if "strided" in op else 2)]
    body = "\n".join(f"%v{index} = arith.constant dense<1> : tensor<1xi32>" for index in constants)
    notes = plan_of(one_op(tmp_path, op, operands, result, body)).get("assumptions", [])
    assert any("is dynamic" in note for note in notes) == is_dynamic


@needs_shared
def test_a_delegate_applies_around_a_slice_of_static_size():
    plan = plan_of(SHARED / "field_cases" / "slice_static_size.mlir", "--strategy", "delegate")
    assert offloaded(plan) == [("GPU", [0, 1])]


def test_an_npu_takes_pytorchs_layer_norm(tmp_path):
    data, row = "tensor<1x128x384xf32>", "tensor<128xf32>"
    (tmp_path / "m.mlir").write_text(f"""func.func @main(%x: {data}) -> {data} {{
      %one = stablehlo.constant dense<1.0> : {row}
      %r:3 = "stablehlo.batch_norm_training"(%x, %one, %one)
        {{epsilon = 1.0e-5 : f32, feature_index = 1}}
        : ({data}, {row}, {row}) -> ({data}, {row}, {row})
      return %r#0 : {data} }}""")
    (op,) = problem_of(tmp_path / "m.mlir", "--profile", "galaxy_s24")["graphs"][0]["ops"]
    assert "NPU" in op["cost_us"]


@needs_shared
def test_minilm_is_placed_alike_in_both_formats(tmp_path):
    converted = tmp_path / "minilm.tflite"
    converted.write_bytes(lzma.decompress((SHARED / "modern" / "minilm.tflite.xz").read_bytes()))
    want, got = (
        plan_of(model, "--profile", "galaxy_s24")
        for model in (converted, SHARED / "field_cases" / "minilm.stablehlo.mlir")
    )
    assert [device for device, _ in offloaded(got)] == [device for device, _ in offloaded(want)]
