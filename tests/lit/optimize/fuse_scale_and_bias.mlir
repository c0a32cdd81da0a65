// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @batch_norm(
// CHECK-NEXT: tfl.conv_2d{{.*}}"RELU"
// CHECK-NEXT: return
func.func @batch_norm(%x: tensor<1x3x3x2xf32>) -> tensor<1x3x2x2xf32> {
  %c1 = arith.constant dense<[[[[-1.25, -0.75], [0.5, 2.0]]], [[[-0.25, -2.25], [0.75, 1.0]]]]> : tensor<2x1x2x2xf32>
  %c2 = arith.constant dense<[-1.25, -0.5]> : tensor<2xf32>
  %a = "tfl.conv_2d"(%x, %c1, %c2) {fused_activation_function = "NONE", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32}
      : (tensor<1x3x3x2xf32>, tensor<2x1x2x2xf32>, tensor<2xf32>) -> tensor<1x3x2x2xf32>
  %c3 = arith.constant dense<[-1.25, 0.75]> : tensor<2xf32>
  %b = "tfl.sub"(%a, %c3) {fused_activation_function = "NONE"}
      : (tensor<1x3x2x2xf32>, tensor<2xf32>) -> tensor<1x3x2x2xf32>
  %c4 = arith.constant dense<[[[[1.25, 1.0]]]]> : tensor<1x1x1x2xf32>
  %c = "tfl.div"(%b, %c4) {fused_activation_function = "NONE"}
      : (tensor<1x3x2x2xf32>, tensor<1x1x1x2xf32>) -> tensor<1x3x2x2xf32>
  %c5 = arith.constant dense<[0.75, -1.75]> : tensor<2xf32>
  %r = "tfl.add"(%c5, %c) {fused_activation_function = "RELU"}
      : (tensor<2xf32>, tensor<1x3x2x2xf32>) -> tensor<1x3x2x2xf32>
  return %r : tensor<1x3x2x2xf32>
}

// CHECK-LABEL: @depthwise(
// CHECK-NEXT: tfl.depthwise_conv_2d
// CHECK-NEXT: return
func.func @depthwise(%x: tensor<1x3x3x2xf32>) -> tensor<1x2x2x2xf32> {
  %c1 = arith.constant dense<[[[[-1.5, 1.5], [1.25, -1.75]], [[0.75, 2.0], [-2.25, -0.5]]]]> : tensor<1x2x2x2xf32>
  %c2 = arith.constant dense<[0.5, 1.0]> : tensor<2xf32>
  %a = "tfl.depthwise_conv_2d"(%x, %c1, %c2) {fused_activation_function = "NONE", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32, depth_multiplier = 1 : i32}
      : (tensor<1x3x3x2xf32>, tensor<1x2x2x2xf32>, tensor<2xf32>) -> tensor<1x2x2x2xf32>
  %c3 = arith.constant dense<[1.75, -2.0]> : tensor<2xf32>
  %r = "tfl.mul"(%a, %c3) {fused_activation_function = "NONE"}
      : (tensor<1x2x2x2xf32>, tensor<2xf32>) -> tensor<1x2x2x2xf32>
  return %r : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @reshaped(
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @reshaped(%x: tensor<4x3xf32>) -> tensor<2x2x2xf32> {
  %c1 = arith.constant dense<[[-1.0, 1.0, -2.0], [2.0, -0.75, -1.25]]> : tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %a = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "NONE"}
      : (tensor<4x3xf32>, tensor<2x3xf32>, none) -> tensor<4x2xf32>
  %c3 = arith.constant dense<[2, 2, 2]> : tensor<3xi32>
  %b = "tfl.reshape"(%a, %c3) : (tensor<4x2xf32>, tensor<3xi32>) -> tensor<2x2x2xf32>
  %c4 = arith.constant dense<[2.25, -0.25]> : tensor<2xf32>
  %r = "tfl.sub"(%c4, %b) {fused_activation_function = "NONE"}
      : (tensor<2xf32>, tensor<2x2x2xf32>) -> tensor<2x2x2xf32>
  return %r : tensor<2x2x2xf32>
}

// CHECK-LABEL: @by_row(
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @by_row(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[-0.25, 1.75, 2.25], [0.5, -1.25, 1.25]]> : tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %a = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<2x3xf32>, none) -> tensor<2x2xf32>
  %c3 = arith.constant dense<[[-0.25], [1.25]]> : tensor<2x1xf32>
  %r = "tfl.mul"(%a, %c3) {fused_activation_function = "NONE"}
      : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @after_activation(
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @after_activation(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[1.0, -2.0, -1.75], [-1.25, 1.5, -1.75]]> : tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %a = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "RELU"}
      : (tensor<2x3xf32>, tensor<2x3xf32>, none) -> tensor<2x2xf32>
  %c3 = arith.constant dense<[2.0, -0.75]> : tensor<2xf32>
  %r = "tfl.mul"(%a, %c3) {fused_activation_function = "NONE"}
      : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// Scaled weights would have to be rounded to fp16 again.
// CHECK-LABEL: @half_weights(
// CHECK-NEXT: tfl.dequantize
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @half_weights(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[2.25, 1.25, 2.25], [2.0, 1.25, 0.25]]> : tensor<2x3xf16>
  %w = "tfl.dequantize"(%c1) : (tensor<2x3xf16>) -> tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %a = "tfl.fully_connected"(%x, %w, %c2) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<2x3xf32>, none) -> tensor<2x2xf32>
  %c3 = arith.constant dense<[0.3, 0.7]> : tensor<2xf32>
  %r = "tfl.mul"(%a, %c3) {fused_activation_function = "NONE"}
      : (tensor<2x2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
