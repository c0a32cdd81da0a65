// RUN: tac-opt %s -tac-optimize=profile=%S/wide_lanes.textproto | FileCheck %s

// CHECK-LABEL: @patches(
// CHECK: tfl.space_to_depth{{.*}}block_size = 4{{.*}}tensor<1x16x16x48xf32>
// CHECK: tfl.conv_2d{{.*}}stride_h = 1{{.*}}tensor<64x1x1x48xf32>
func.func @patches(%x: tensor<1x64x64x3xf32>) -> tensor<1x16x16x64xf32> {
  %w = arith.constant dense<0.5> : tensor<64x4x4x3xf32>
  %b = arith.constant dense<0.0> : tensor<64xf32>
  %r = "tfl.conv_2d"(%x, %w, %b) {fused_activation_function = "NONE", padding = "VALID", stride_h = 4 : i32, stride_w = 4 : i32}
      : (tensor<1x64x64x3xf32>, tensor<64x4x4x3xf32>, tensor<64xf32>) -> tensor<1x16x16x64xf32>
  return %r : tensor<1x16x16x64xf32>
}

// CHECK-LABEL: @many_channels(
// CHECK-NOT: tfl.space_to_depth
// CHECK: tfl.conv_2d{{.*}}stride_h = 4
func.func @many_channels(%x: tensor<1x64x64x8xf32>) -> tensor<1x16x16x64xf32> {
  %w = arith.constant dense<0.5> : tensor<64x4x4x8xf32>
  %b = arith.constant dense<0.0> : tensor<64xf32>
  %r = "tfl.conv_2d"(%x, %w, %b) {fused_activation_function = "NONE", padding = "VALID", stride_h = 4 : i32, stride_w = 4 : i32}
      : (tensor<1x64x64x8xf32>, tensor<64x4x4x8xf32>, tensor<64xf32>) -> tensor<1x16x16x64xf32>
  return %r : tensor<1x16x16x64xf32>
}
