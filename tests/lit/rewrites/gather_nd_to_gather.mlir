// RUN: tac-opt %s -tac-rewrite=rewrites=gather_nd_to_gather | %without_constants | FileCheck %s

// CHECK-LABEL: @listed(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: return
func.func @listed(%x: tensor<2x3x2xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[1, 2], [0, 1]]> : tensor<2x2xi32>
  %r = "tfl.gather_nd"(%x, %c1) : (tensor<2x3x2xf32>, tensor<2x2xi32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @computed(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: return
func.func @computed(%x: tensor<60x2xf32>, %i: tensor<3x1xi32>) -> tensor<3x2xf32> {
  %r = "tfl.gather_nd"(%x, %i) : (tensor<60x2xf32>, tensor<3x1xi32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
