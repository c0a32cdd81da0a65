// RUN: tac-opt %s -tac-rewrite=rewrites=broadcast_to_tile | %without_constants | FileCheck %s

// CHECK-LABEL: @rows(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.tile
// CHECK-NEXT: return
func.func @rows(%x: tensor<3x1xf32>) -> tensor<2x3x4xf32> {
  %c1 = arith.constant dense<[2, 3, 4]> : tensor<3xi32>
  %r = "tfl.broadcast_to"(%x, %c1) : (tensor<3x1xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
