// RUN: tac-opt %s -tac-rewrite=rewrites=reduce_one_axis_at_a_time | %without_constants | FileCheck %s

// CHECK-LABEL: @sum(
// CHECK-NEXT: tfl.sum
// CHECK-NEXT: tfl.sum
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @sum(%x: tensor<1x3x4x2xf32>) -> tensor<1x2xf32> {
  %c1 = arith.constant dense<[1, -2]> : tensor<2xi32>
  %r = "tfl.sum"(%x, %c1) : (tensor<1x3x4x2xf32>, tensor<2xi32>) -> tensor<1x2xf32>
  return %r : tensor<1x2xf32>
}
