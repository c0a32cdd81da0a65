// RUN: tac-opt %s -tac-rewrite=rewrites=matmul_constant_to_matrix | %without_constants | FileCheck %s

// CHECK-LABEL: @one_batch(
// CHECK-NEXT: tfl.batch_matmul{{.*}}tensor<3x2xf32>
// CHECK-NEXT: return
func.func @one_batch(%x: tensor<1x4x3xf32>) -> tensor<1x4x2xf32> {
  %c1 = arith.constant dense<[[[0.5, 1.0], [-2.0, -1.25], [-0.25, -0.75]]]> : tensor<1x3x2xf32>
  %r = "tfl.batch_matmul"(%x, %c1) : (tensor<1x4x3xf32>, tensor<1x3x2xf32>) -> tensor<1x4x2xf32>
  return %r : tensor<1x4x2xf32>
}

// CHECK-LABEL: @two_batches(
// CHECK-NEXT: tfl.batch_matmul{{.*}}tensor<2x3x2xf32>
// CHECK-NEXT: return
func.func @two_batches(%x: tensor<2x4x3xf32>) -> tensor<2x4x2xf32> {
  %c1 = arith.constant dense<[[[0.5, 1.0], [-1.5, -2.25], [2.25, 0.5]], [[1.0, 0.25], [-1.75, 1.0], [0.75, -1.25]]]> : tensor<2x3x2xf32>
  %r = "tfl.batch_matmul"(%x, %c1) : (tensor<2x4x3xf32>, tensor<2x3x2xf32>) -> tensor<2x4x2xf32>
  return %r : tensor<2x4x2xf32>
}
