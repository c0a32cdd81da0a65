// RUN: tac-opt %s -tac-rewrite=rewrites=gather_to_embedding_lookup | %without_constants | FileCheck %s

// CHECK-LABEL: @table(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.embedding_lookup
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @table(%i: tensor<1x3xi32>) -> tensor<1x3x2xf32> {
  %c1 = arith.constant dense<[[0.75, 0.5], [1.75, 2.0], [0.25, -0.25], [-1.25, 2.0], [0.25, 1.5]]> : tensor<5x2xf32>
  %r = "tfl.gather"(%c1, %i) {axis = 0 : i32}
      : (tensor<5x2xf32>, tensor<1x3xi32>) -> tensor<1x3x2xf32>
  return %r : tensor<1x3x2xf32>
}
