// RUN: tac-opt %s -tac-rewrite=rewrites=fully_connected_to_convolution | FileCheck %s

// CHECK-LABEL: @matrix(
// CHECK: tensor<3x1x1x4xf32>
// CHECK: tfl.reshape{{.*}} tensor<1x1x2x4xf32>{{$}}
// CHECK: tfl.conv_2d{{.*}} tensor<1x1x2x3xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<2x3xf32>{{$}}
func.func @matrix(%a: tensor<2x4xf32>) -> tensor<2x3xf32> {
  %b = arith.constant dense<1.0> : tensor<3x4xf32>
  %c = "tfl.no_value"() {value} : () -> none
  %r = "tfl.fully_connected"(%a, %b, %c) {fused_activation_function = "NONE"}
      : (tensor<2x4xf32>, tensor<3x4xf32>, none) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
