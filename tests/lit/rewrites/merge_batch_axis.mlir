// RUN: tac-opt %s -tac-rewrite=rewrites=merge_batch_axis | %without_constants | FileCheck %s

// CHECK-LABEL: @merged(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.add{{.*}}1x6x1x2xf32
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @merged(%x: tensor<2x3x1x2xf32>) -> tensor<2x3x1x2xf32> {
  %c1 = arith.constant dense<[[[[-0.75, -0.75]], [[1.75, 0.5]], [[1.75, 1.0]]], [[[-1.75, -0.75]], [[-2.25, -1.5]], [[-1.5, -1.75]]]]> : tensor<2x3x1x2xf32>
  %r = "tfl.add"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<2x3x1x2xf32>, tensor<2x3x1x2xf32>) -> tensor<2x3x1x2xf32>
  return %r : tensor<2x3x1x2xf32>
}

// CHECK-LABEL: @widened(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.mul{{.*}}1x4x3x1xf32
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @widened(%x: tensor<2x2x3x2xf32>) -> tensor<2x2x3x2xf32> {
  %c1 = arith.constant dense<[[[[0.5], [-0.25], [0.5]]], [[[0.25], [-2.0], [1.25]]]]> : tensor<2x1x3x1xf32>
  %r = "tfl.mul"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<2x2x3x2xf32>, tensor<2x1x3x1xf32>) -> tensor<2x2x3x2xf32>
  return %r : tensor<2x2x3x2xf32>
}

// CHECK-LABEL: @no_pair(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @no_pair(%x: tensor<2x1x2x1xf32>, %y: tensor<1x2x1x2xf32>) -> tensor<2x2x2x2xf32> {
  %r = "tfl.add"(%x, %y) {fused_activation_function = "NONE"}
      : (tensor<2x1x2x1xf32>, tensor<1x2x1x2xf32>) -> tensor<2x2x2x2xf32>
  return %r : tensor<2x2x2x2xf32>
}
