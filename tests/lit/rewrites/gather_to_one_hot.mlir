// RUN: tac-opt %s -tac-rewrite=rewrites=gather_to_one_hot | %without_constants | FileCheck %s

// CHECK-LABEL: @table(
// CHECK-NEXT: tfl.one_hot
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: return
func.func @table(%i: tensor<3xi32>) -> tensor<3x2xf32> {
  %c1 = arith.constant dense<[[0.75, 0.5], [1.75, 2.0], [0.25, -0.25], [-1.25, 2.0], [0.25, 1.5]]> : tensor<5x2xf32>
  %r = "tfl.gather"(%c1, %i) {axis = 0 : i32}
      : (tensor<5x2xf32>, tensor<3xi32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}

// CHECK-LABEL: @quantized(
// CHECK-NEXT: tfl.one_hot
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: tfl.quantize
// CHECK-NEXT: return
func.func @quantized(%i: tensor<3xi32>) -> tensor<3x2x!quant.uniform<i8:f32, 0.05:3>> {
  %c1 = "tfl.pseudo_qconst"() {qtype = tensor<5x2x!quant.uniform<i8:f32, 0.05:3>>, value = dense<[[1, 2], [4, -6], [1, -2], [-6, -2], [-3, -4]]> : tensor<5x2xi8>} : () -> tensor<5x2x!quant.uniform<i8:f32, 0.05:3>>
  %r = "tfl.gather"(%c1, %i) {axis = 0 : i32}
      : (tensor<5x2x!quant.uniform<i8:f32, 0.05:3>>, tensor<3xi32>) -> tensor<3x2x!quant.uniform<i8:f32, 0.05:3>>
  return %r : tensor<3x2x!quant.uniform<i8:f32, 0.05:3>>
}
