// RUN: tac-opt %s -tac-rewrite=rewrites=swap_matmul_operands | %without_constants | FileCheck %s

// CHECK-LABEL: @left(
// CHECK-NEXT: tfl.batch_matmul{{.*}}adj_x = true, adj_y = true
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: return
func.func @left(%x: tensor<1x3x4xf32>) -> tensor<1x2x4xf32> {
  %c1 = arith.constant dense<[[0.75, 2.0, -1.5], [0.5, -1.25, 0.75]]> : tensor<2x3xf32>
  %r = "tfl.batch_matmul"(%c1, %x) : (tensor<2x3xf32>, tensor<1x3x4xf32>) -> tensor<1x2x4xf32>
  return %r : tensor<1x2x4xf32>
}
