// RUN: tac-opt %s -tac-rewrite=rewrites=repeat_depthwise_channels | %without_constants | FileCheck %s

// CHECK-LABEL: @twice(
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.depthwise_conv_2d{{.*}}depth_multiplier = 1
// CHECK-NEXT: return
func.func @twice(%x: tensor<1x3x3x2xf32>, %w: tensor<1x2x2x4xf32>) -> tensor<1x2x2x4xf32> {
  %c1 = arith.constant dense<[-1.0, 0.75, 1.75, -1.75]> : tensor<4xf32>
  %r = "tfl.depthwise_conv_2d"(%x, %w, %c1) {fused_activation_function = "NONE", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32, depth_multiplier = 2 : i32}
      : (tensor<1x3x3x2xf32>, tensor<1x2x2x4xf32>, tensor<4xf32>) -> tensor<1x2x2x4xf32>
  return %r : tensor<1x2x2x4xf32>
}
