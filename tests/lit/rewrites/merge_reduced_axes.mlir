// RUN: tac-opt %s -tac-rewrite=rewrites=merge_reduced_axes | %without_constants | FileCheck %s

// CHECK-LABEL: @group_norm(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.mean{{.*}}2x1x2x1xf32
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @group_norm(%x: tensor<2x2x3x2x2xf32>) -> tensor<2x1x1x2x1xf32> {
  %c1 = arith.constant dense<[1, 2, 4]> : tensor<3xi32>
  %r = "tfl.mean"(%x, %c1) {keep_dims = true}
      : (tensor<2x2x3x2x2xf32>, tensor<3xi32>) -> tensor<2x1x1x2x1xf32>
  return %r : tensor<2x1x1x2x1xf32>
}
