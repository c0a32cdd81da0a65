// RUN: tac-opt %s -tac-rewrite=rewrites=matmul_adjoints_to_transposes | %without_constants | FileCheck %s

// CHECK-LABEL: @both(
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: tfl.batch_matmul{{.*}}adj_x = false, adj_y = false
// CHECK-NEXT: return
func.func @both(%x: tensor<2x3x4xf32>, %y: tensor<2x5x3xf32>) -> tensor<2x4x5xf32> {
  %r = "tfl.batch_matmul"(%x, %y) {adj_x = true, adj_y = true}
      : (tensor<2x3x4xf32>, tensor<2x5x3xf32>) -> tensor<2x4x5xf32>
  return %r : tensor<2x4x5xf32>
}

// CHECK-LABEL: @stored(
// CHECK-NEXT: tfl.batch_matmul{{.*}}tensor<3x2xf32>
// CHECK-NEXT: return
func.func @stored(%x: tensor<1x4x3xf32>) -> tensor<1x4x2xf32> {
  %c1 = arith.constant dense<[[1.25, 0.25, -1.0], [1.25, 0.5, -2.25]]> : tensor<2x3xf32>
  %r = "tfl.batch_matmul"(%x, %c1) {adj_y = true}
      : (tensor<1x4x3xf32>, tensor<2x3xf32>) -> tensor<1x4x2xf32>
  return %r : tensor<1x4x2xf32>
}
