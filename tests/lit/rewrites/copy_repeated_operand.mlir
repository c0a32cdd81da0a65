// RUN: tac-opt %s -tac-rewrite=rewrites=copy_repeated_operand | %without_constants | FileCheck %s

// CHECK-LABEL: @real(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.div
// CHECK-NEXT: return
func.func @real(%x: tensor<4xf32>) -> tensor<4xf32> {
  %r = "tfl.div"(%x, %x) {fused_activation_function = "NONE"}
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @quantized(
// CHECK-NEXT: tfl.quantize
// CHECK-NEXT: tfl.minimum
// CHECK-NEXT: return
func.func @quantized(%x: tensor<4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<4x!quant.uniform<i8:f32, 0.05:3>> {
  %r = "tfl.minimum"(%x, %x)
      : (tensor<4x!quant.uniform<i8:f32, 0.05:3>>, tensor<4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<4x!quant.uniform<i8:f32, 0.05:3>>
  return %r : tensor<4x!quant.uniform<i8:f32, 0.05:3>>
}
