// RUN: tac-opt %s -tac-rewrite=rewrites=tile_select_operands | %without_constants | FileCheck %s

// CHECK-LABEL: @row(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.tile
// CHECK-NEXT: tfl.select_v2
// CHECK-NEXT: return
func.func @row(%c: tensor<2x3xi1>, %x: tensor<3xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<0.5> : tensor<f32>
  %r = "tfl.select_v2"(%c, %x, %c1)
      : (tensor<2x3xi1>, tensor<3xf32>, tensor<f32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
