// RUN: tac-opt %s -tac-rewrite=rewrites=split_transpose | %without_constants | FileCheck %s

// CHECK-LABEL: @reversed(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @reversed(%x: tensor<2x3x2x2x3xf32>) -> tensor<2x3x3x2x2xf32> {
  %c1 = arith.constant dense<[3, 1, 4, 0, 2]> : tensor<5xi32>
  %r = "tfl.transpose"(%x, %c1) : (tensor<2x3x2x2x3xf32>, tensor<5xi32>) -> tensor<2x3x3x2x2xf32>
  return %r : tensor<2x3x3x2x2xf32>
}
