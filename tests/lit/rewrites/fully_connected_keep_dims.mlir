// RUN: tac-opt %s -tac-rewrite=rewrites=fully_connected_keep_dims | %without_constants | FileCheck %s

// CHECK-LABEL: @rows(
// CHECK-NEXT: tfl.fully_connected{{.*}}keep_num_dims = true
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @rows(%x: tensor<2x2x3xf32>) -> tensor<4x2xf32> {
  %c1 = arith.constant dense<[[-1.5, -1.25, -0.75], [0.25, -2.25, -1.75]]> : tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %r = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "NONE"}
      : (tensor<2x2x3xf32>, tensor<2x3xf32>, none) -> tensor<4x2xf32>
  return %r : tensor<4x2xf32>
}
