// RUN: tac-opt %s -tac-rewrite=rewrites=matmul_to_rank_4 | %without_constants | FileCheck %s

// CHECK-LABEL: @matrices(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.batch_matmul
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @matrices(%x: tensor<4x3xf32>, %y: tensor<3x2xf32>) -> tensor<4x2xf32> {
  %r = "tfl.batch_matmul"(%x, %y) : (tensor<4x3xf32>, tensor<3x2xf32>) -> tensor<4x2xf32>
  return %r : tensor<4x2xf32>
}

// CHECK-LABEL: @batches(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.tile
// CHECK-NEXT: tfl.batch_matmul
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @batches(%x: tensor<2x4x3xf32>, %y: tensor<3x2xf32>) -> tensor<2x4x2xf32> {
  %r = "tfl.batch_matmul"(%x, %y) : (tensor<2x4x3xf32>, tensor<3x2xf32>) -> tensor<2x4x2xf32>
  return %r : tensor<2x4x2xf32>
}
