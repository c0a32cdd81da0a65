// RUN: tac-opt %s -tac-simplify | grep -v tf.Const | FileCheck %s

// CHECK-LABEL: @convolution(
// CHECK-NEXT: tf._FusedConv2D{{.*}}fused_ops = ["BiasAdd", "Relu6"]{{.*}}"SAME"
// CHECK-NEXT: return
func.func @convolution(%x: tensor<1x3x3x1xf32>) -> tensor<1x3x3x2xf32> {
  %w = "tf.Const"() {value = dense<[[[[2.25, -0.5]], [[0.25, -2.25]]], [[[-0.25, -1.0]], [[0.25, 2.0]]]]> : tensor<2x2x1x2xf32>} : () -> tensor<2x2x1x2xf32>
  %g = "tf.Const"() {value = dense<[2.25, 2.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %b = "tf.Const"() {value = dense<[-1.5, -0.75]> : tensor<2xf32>} : () -> tensor<2xf32>
  %m = "tf.Const"() {value = dense<[2.25, -0.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %v = "tf.Const"() {value = dense<[1.25, 0.5]> : tensor<2xf32>} : () -> tensor<2xf32>
  %p = "tf.Const"() {value = dense<[[0, 0], [0, 1], [0, 1], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %0 = "tf.Pad"(%x, %p) : (tensor<1x3x3x1xf32>, tensor<4x2xi32>) -> tensor<1x4x4x1xf32>
  %1 = "tf.Conv2D"(%0, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x4x4x1xf32>, tensor<2x2x1x2xf32>) -> tensor<1x3x3x2xf32>
  %2 = "tf.BiasAdd"(%1, %m) : (tensor<1x3x3x2xf32>, tensor<2xf32>) -> tensor<1x3x3x2xf32>
  %y:6 = "tf.FusedBatchNormV3"(%2, %g, %b, %m, %v) {data_format = "NHWC", epsilon = 0.01 : f32, is_training = false}
      : (tensor<1x3x3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<1x3x3x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<*xf32>)
  %3 = "tf.Relu6"(%y#0) : (tensor<1x3x3x2xf32>) -> tensor<1x3x3x2xf32>
  return %3 : tensor<1x3x3x2xf32>
}

// CHECK-LABEL: @depthwise(
// CHECK-NEXT: tf.DepthwiseConv2dNative{{.*}}explicit_paddings = [0, 0, 2, 0, 0, 0, 0, 0]
// CHECK-NEXT: return
func.func @depthwise(%x: tensor<1x2x2x2xf32>) -> tensor<1x3x1x4xf32> {
  %w = "tf.Const"() {value = dense<[[[[-1.75, 1.5], [1.5, -1.75]], [[0.5, -1.75], [1.0, -1.25]]], [[[-2.25, 0.5], [1.0, 1.0]], [[-1.5, -2.0], [-2.0, 0.75]]]]> : tensor<2x2x2x2xf32>} : () -> tensor<2x2x2x2xf32>
  %s = "tf.Const"() {value = dense<[2.25, 0.25, 2.0, -0.25]> : tensor<4xf32>} : () -> tensor<4xf32>
  %p = "tf.Const"() {value = dense<[[0, 0], [2, 0], [0, 0], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %0 = "tf.Pad"(%x, %p) : (tensor<1x2x2x2xf32>, tensor<4x2xi32>) -> tensor<1x4x2x2xf32>
  %1 = "tf.DepthwiseConv2dNative"(%0, %w) {padding = "VALID", strides = [1, 1, 1, 1]}
      : (tensor<1x4x2x2xf32>, tensor<2x2x2x2xf32>) -> tensor<1x3x1x4xf32>
  %2 = "tf.Mul"(%1, %s) : (tensor<1x3x1x4xf32>, tensor<4xf32>) -> tensor<1x3x1x4xf32>
  return %2 : tensor<1x3x1x4xf32>
}

// CHECK-LABEL: @dense(
// CHECK-NEXT: tf._FusedMatMul{{.*}}fused_ops = ["BiasAdd", "Relu"]
// CHECK-NEXT: return
func.func @dense(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %w = "tf.Const"() {value = dense<[[1.75, -0.5], [-2.0, 0.5]]> : tensor<2x2xf32>} : () -> tensor<2x2xf32>
  %s = "tf.Const"() {value = dense<[-2.25, -1.75]> : tensor<2xf32>} : () -> tensor<2xf32>
  %b = "tf.Const"() {value = dense<[-1.5, 2.0]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "tf.MatMul"(%x, %w) {transpose_a = false, transpose_b = true} : (tensor<3x2xf32>, tensor<2x2xf32>) -> tensor<3x2xf32>
  %1 = "tf.AddV2"(%0, %b) : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %2 = "tf.Mul"(%1, %s) : (tensor<3x2xf32>, tensor<2xf32>) -> tensor<3x2xf32>
  %3 = "tf.Relu"(%2) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %3 : tensor<3x2xf32>
}

// CHECK-LABEL: @pool(
// CHECK-NEXT: tf.Relu
// CHECK-NEXT: tf.MaxPool{{.*}}"SAME"
// CHECK-NEXT: return
func.func @pool(%x: tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32> {
  %p = "tf.Const"() {value = dense<[[0, 0], [1, 1], [1, 1], [0, 0]]> : tensor<4x2xi32>} : () -> tensor<4x2xi32>
  %0 = "tf.Relu"(%x) : (tensor<1x3x3x1xf32>) -> tensor<1x3x3x1xf32>
  %1 = "tf.Pad"(%0, %p) : (tensor<1x3x3x1xf32>, tensor<4x2xi32>) -> tensor<1x5x5x1xf32>
  %2 = "tf.MaxPool"(%1) {ksize = [1, 3, 3, 1], padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x5x5x1xf32>) -> tensor<1x3x3x1xf32>
  return %2 : tensor<1x3x3x1xf32>
}

// CHECK-LABEL: @training(
// CHECK-NEXT: tf.Conv2D
// CHECK-NEXT: tf.FusedBatchNormV3
func.func @training(%x: tensor<1x3x3x1xf32>) -> tensor<1x2x2x2xf32> {
  %w = "tf.Const"() {value = dense<[[[[-2.0, -0.75]], [[1.0, 0.5]]], [[[-0.25, -1.25]], [[-2.0, 0.25]]]]> : tensor<2x2x1x2xf32>} : () -> tensor<2x2x1x2xf32>
  %g = "tf.Const"() {value = dense<[0.25, 0.5]> : tensor<2xf32>} : () -> tensor<2xf32>
  %b = "tf.Const"() {value = dense<[-1.25, 0.75]> : tensor<2xf32>} : () -> tensor<2xf32>
  %m = "tf.Const"() {value = dense<[0.75, 1.25]> : tensor<2xf32>} : () -> tensor<2xf32>
  %v = "tf.Const"() {value = dense<[2.25, 1.75]> : tensor<2xf32>} : () -> tensor<2xf32>
  %0 = "tf.Conv2D"(%x, %w) {padding = "VALID", strides = [1, 1, 1, 1]} : (tensor<1x3x3x1xf32>, tensor<2x2x1x2xf32>) -> tensor<1x2x2x2xf32>
  %y:6 = "tf.FusedBatchNormV3"(%0, %g, %b, %m, %v) {data_format = "NHWC", epsilon = 0.01 : f32, is_training = true}
      : (tensor<1x2x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> (tensor<1x2x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<*xf32>)
  return %y#0 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @exact(
// CHECK-NEXT: tfl.gelu{{.*}}approximate = false
// CHECK-NEXT: return
func.func @exact(%x: tensor<8xf32>) -> tensor<8xf32> {
  %half = "tf.Const"() {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
  %one = "tf.Const"() {value = dense<1.0> : tensor<f32>} : () -> tensor<f32>
  %root = "tf.Const"() {value = dense<1.41421354> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.RealDiv"(%x, %root) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %1 = "tf.Erf"(%0) : (tensor<8xf32>) -> tensor<8xf32>
  %2 = "tf.AddV2"(%1, %one) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %3 = "tf.Mul"(%x, %half) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %4 = "tf.Mul"(%3, %2) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %4 : tensor<8xf32>
}

// CHECK-LABEL: @swish(
// CHECK-NEXT: tfl.hard_swish
// CHECK-NEXT: return
func.func @swish(%x: tensor<8xf32>) -> tensor<8xf32> {
  %three = "tf.Const"() {value = dense<3.0> : tensor<f32>} : () -> tensor<f32>
  %sixth = "tf.Const"() {value = dense<0.166666672> : tensor<f32>} : () -> tensor<f32>
  %0 = "tf.AddV2"(%x, %three) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %1 = "tf.Relu6"(%0) : (tensor<8xf32>) -> tensor<8xf32>
  %2 = "tf.Mul"(%x, %1) : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %3 = "tf.Mul"(%2, %sixth) : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %3 : tensor<8xf32>
}
