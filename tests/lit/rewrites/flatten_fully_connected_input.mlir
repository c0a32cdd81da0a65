// RUN: tac-opt %s -tac-rewrite=rewrites=flatten_fully_connected_input | %without_constants | FileCheck %s

// CHECK-LABEL: @flat(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: return
func.func @flat(%x: tensor<2x2x3xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[-2.0, -2.0, -2.0, -0.5, 0.25, -2.25], [0.5, 2.25, 0.75, -1.75, -1.0, 2.25]]> : tensor<2x6xf32>
  %c2 = arith.constant dense<[-0.75, -2.0]> : tensor<2xf32>
  %r = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "NONE"}
      : (tensor<2x2x3xf32>, tensor<2x6xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
