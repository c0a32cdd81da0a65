// RUN: tac-opt %s -tac-rewrite=rewrites=add_convolution_bias | FileCheck %s

// CHECK-LABEL: @no_bias(
// CHECK: %[[BIAS:[0-9]+]] = {{.*}}dense<0.000000e+00> : tensor<3xf32>
// CHECK: tfl.conv_2d{{.*}}%[[BIAS]])
func.func @no_bias(%a: tensor<1x4x4x2xf32>, %b: tensor<3x1x1x2xf32>) -> tensor<1x4x4x3xf32> {
  %c = "tfl.no_value"() {value} : () -> none
  %r = "tfl.conv_2d"(%a, %b, %c) {fused_activation_function = "NONE", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32}
      : (tensor<1x4x4x2xf32>, tensor<3x1x1x2xf32>, none) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}
