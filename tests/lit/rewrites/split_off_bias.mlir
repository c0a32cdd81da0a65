// RUN: tac-opt %s -tac-rewrite=rewrites=split_off_bias | %without_constants | FileCheck %s

// CHECK-LABEL: @dense(
// CHECK-NEXT: tfl.fully_connected{{.*}}"NONE"
// CHECK-NEXT: tfl.add{{.*}}"RELU"
// CHECK-NEXT: return
func.func @dense(%x: tensor<1x3xf32>, %b: tensor<2xf32>) -> tensor<1x2xf32> {
  %c1 = arith.constant dense<[[-0.5, 0.5, -0.25], [0.25, 0.5, 0.5]]> : tensor<2x3xf32>
  %r = "tfl.fully_connected"(%x, %c1, %b) {fused_activation_function = "RELU"}
      : (tensor<1x3xf32>, tensor<2x3xf32>, tensor<2xf32>) -> tensor<1x2xf32>
  return %r : tensor<1x2xf32>
}
