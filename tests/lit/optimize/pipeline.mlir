// RUN: tac-opt %s -tac-optimize=profile=galaxy_s24 | grep -v tf.Const | FileCheck %s

// The NPU's rules look at an operand's producer, which here is new each time that they are asked.
// CHECK-LABEL: @one_edit_after_another(
// CHECK-NEXT: tf.DepthwiseConv2dNative
// CHECK-NEXT: tf.Identity
// CHECK-NEXT: tf.Relu6
// CHECK-NEXT: return
func.func @one_edit_after_another(%x: tensor<1x2x2x1xf32>) -> tensor<1x3x2x1xf32> {
  %w = "tf.Const"() {value = dense<[[[[2.0]]], [[[3.0]]]]> : tensor<2x1x1x1xf32>} : () -> tensor<2x1x1x1xf32>
  %six = "tf.Const"() {value = dense<6.0> : tensor<f32>} : () -> tensor<f32>
  %p = "tf.Const"() {value = dense<[[0, 0], [2, 0], [0, 0], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %0 = "tf.Pad"(%x, %p) : (tensor<1x2x2x1xf32>, tensor<4x2xi32>) -> tensor<1x4x2x1xf32>
  %1 = "tf.DepthwiseConv2dNative"(%0, %w) {padding = "VALID", strides = [1, 1, 1, 1]}
      : (tensor<1x4x2x1xf32>, tensor<2x1x1x1xf32>) -> tensor<1x3x2x1xf32>
  %2 = "tf.Mul"(%1, %six) : (tensor<1x3x2x1xf32>, tensor<f32>) -> tensor<1x3x2x1xf32>
  %3 = "tf.Identity"(%2) : (tensor<1x3x2x1xf32>) -> tensor<1x3x2x1xf32>
  %4 = "tf.Relu"(%3) : (tensor<1x3x2x1xf32>) -> tensor<1x3x2x1xf32>
  %5 = "tf.Minimum"(%4, %six) : (tensor<1x3x2x1xf32>, tensor<f32>) -> tensor<1x3x2x1xf32>
  return %5 : tensor<1x3x2x1xf32>
}
