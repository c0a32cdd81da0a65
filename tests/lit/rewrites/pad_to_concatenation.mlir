// RUN: tac-opt %s -tac-rewrite=rewrites=pad_to_concatenation | %without_constants | FileCheck %s

// CHECK-LABEL: @zeros(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @zeros(%x: tensor<2x3xf32>) -> tensor<3x6xf32> {
  %c1 = arith.constant dense<[[1, 0], [2, 1]]> : tensor<2x2xi32>
  %r = "tfl.pad"(%x, %c1) : (tensor<2x3xf32>, tensor<2x2xi32>) -> tensor<3x6xf32>
  return %r : tensor<3x6xf32>
}

// CHECK-LABEL: @quantized(
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: return
func.func @quantized(%x: tensor<1x2x2x1x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<1x3x2x1x!quant.uniform<i8:f32, 0.05:3>> {
  %c1 = arith.constant dense<[[0, 0], [0, 1], [0, 0], [0, 0]]> : tensor<4x2xi32>
  %c2 = "tfl.pseudo_qconst"() {qtype = tensor<!quant.uniform<i8:f32, 0.05:3>>, value = dense<9> : tensor<i8>} : () -> tensor<!quant.uniform<i8:f32, 0.05:3>>
  %r = "tfl.padv2"(%x, %c1, %c2)
      : (tensor<1x2x2x1x!quant.uniform<i8:f32, 0.05:3>>, tensor<4x2xi32>, tensor<!quant.uniform<i8:f32, 0.05:3>>) -> tensor<1x3x2x1x!quant.uniform<i8:f32, 0.05:3>>
  return %r : tensor<1x3x2x1x!quant.uniform<i8:f32, 0.05:3>>
}
