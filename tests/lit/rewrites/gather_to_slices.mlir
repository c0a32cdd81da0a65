// RUN: tac-opt %s -tac-rewrite=rewrites=gather_to_slices | %without_constants | FileCheck %s

// CHECK-LABEL: @runs(
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: return
func.func @runs(%x: tensor<2x5xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<[3, 4, 0]> : tensor<3xi32>
  %r = "tfl.gather"(%x, %c1) {axis = 1 : i32}
      : (tensor<2x5xf32>, tensor<3xi32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @one(
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @one(%x: tensor<4x3xf32>) -> tensor<3xf32> {
  %c1 = arith.constant dense<2> : tensor<i32>
  %r = "tfl.gather"(%x, %c1) {axis = 0 : i32} : (tensor<4x3xf32>, tensor<i32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
