// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @same(
// CHECK-NEXT: tfl.conv_2d{{.*}}"SAME"
// CHECK-NEXT: return
func.func @same(%x: tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32> {
  %c1 = arith.constant dense<[[0, 0], [0, 1], [0, 1], [0, 0]]> : tensor<4x2xi32>
  %p = "tfl.pad"(%x, %c1) : (tensor<1x4x4x1xf32>, tensor<4x2xi32>) -> tensor<1x5x5x1xf32>
  %c2 = arith.constant dense<[[[[0.5], [0.75], [1.5]], [[-0.5], [1.0], [-0.75]], [[-1.5], [2.0], [-2.25]]]]> : tensor<1x3x3x1xf32>
  %c3 = arith.constant dense<[-1.25]> : tensor<1xf32>
  %r = "tfl.conv_2d"(%p, %c2, %c3) {fused_activation_function = "NONE", padding = "VALID", stride_h = 2 : i32, stride_w = 2 : i32}
      : (tensor<1x5x5x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// CHECK-LABEL: @shifted(
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.conv_2d
// CHECK-NEXT: return
func.func @shifted(%x: tensor<1x4x4x1xf32>) -> tensor<1x2x2x1xf32> {
  %c1 = arith.constant dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>
  %p = "tfl.pad"(%x, %c1) : (tensor<1x4x4x1xf32>, tensor<4x2xi32>) -> tensor<1x6x6x1xf32>
  %c2 = arith.constant dense<[[[[2.0], [0.5], [-0.25]], [[2.25], [1.25], [-1.25]], [[2.0], [0.5], [1.75]]]]> : tensor<1x3x3x1xf32>
  %c3 = arith.constant dense<[-2.0]> : tensor<1xf32>
  %r = "tfl.conv_2d"(%p, %c2, %c3) {fused_activation_function = "NONE", padding = "VALID", stride_h = 2 : i32, stride_w = 2 : i32}
      : (tensor<1x6x6x1xf32>, tensor<1x3x3x1xf32>, tensor<1xf32>) -> tensor<1x2x2x1xf32>
  return %r : tensor<1x2x2x1xf32>
}

// CHECK-LABEL: @pool_of_positives(
// CHECK-NEXT: tfl.relu{{[(" ]}}
// CHECK-NEXT: tfl.max_pool_2d{{.*}}"SAME"
// CHECK-NEXT: return
func.func @pool_of_positives(%x: tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32> {
  %a = "tfl.relu"(%x) : (tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32>
  %c1 = arith.constant dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>
  %p = "tfl.pad"(%a, %c1) : (tensor<1x3x3x1xf32>, tensor<4x2xi32>) -> tensor<1x5x5x1xf32>
  %r = "tfl.max_pool_2d"(%p) {fused_activation_function = "NONE", padding = "VALID", filter_height = 3 : i32, filter_width = 3 : i32, stride_h = 1 : i32, stride_w = 1 : i32}
      : (tensor<1x5x5x1xf32>) -> tensor<1x3x3x1xf32>
  return %r : tensor<1x3x3x1xf32>
}

// CHECK-LABEL: @pool_of_any_sign(
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.max_pool_2d
// CHECK-NEXT: return
func.func @pool_of_any_sign(%x: tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32> {
  %c1 = arith.constant dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>
  %p = "tfl.pad"(%x, %c1) : (tensor<1x3x3x1xf32>, tensor<4x2xi32>) -> tensor<1x5x5x1xf32>
  %r = "tfl.max_pool_2d"(%p) {fused_activation_function = "NONE", padding = "VALID", filter_height = 3 : i32, filter_width = 3 : i32, stride_h = 1 : i32, stride_w = 1 : i32}
      : (tensor<1x5x5x1xf32>) -> tensor<1x3x3x1xf32>
  return %r : tensor<1x3x3x1xf32>
}
