// RUN: tac-opt %s -tac-simplify | FileCheck %s

// CHECK-LABEL: @batch_norm(
// CHECK-NOT: mhlo.pad
// CHECK: mhlo.convolution
// CHECK-NOT: batch_norm_inference
// CHECK: broadcast_dimensions = dense<3> : tensor<1xi64>
// CHECK-NEXT: mhlo.add
// CHECK-NEXT: return
func.func @batch_norm(%x: tensor<1x2x2x1xf32>) -> tensor<1x2x2x2xf32> {
  %w = mhlo.constant dense<[[[[-2.0, -1.25]], [[1.5, -0.75]]], [[[-0.25, 1.0]], [[0.5, 1.0]]]]> : tensor<2x2x1x2xf32>
  %g = mhlo.constant dense<[1.75, 0.75]> : tensor<2xf32>
  %b = mhlo.constant dense<[2.25, 0.5]> : tensor<2xf32>
  %v = mhlo.constant dense<[2.25, 1.75]> : tensor<2xf32>
  %z = mhlo.constant dense<0.0> : tensor<f32>
  %0 = "mhlo.pad"(%x, %z) {edge_padding_low = dense<[0, 1, 0, 0]> : tensor<4xi64>, edge_padding_high = dense<[0, 0, 1, 0]> : tensor<4xi64>, interior_padding = dense<0> : tensor<4xi64>}
      : (tensor<1x2x2x1xf32>, tensor<f32>) -> tensor<1x3x3x1xf32>
  %1 = mhlo.convolution(%0, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x3x3x1xf32>, tensor<2x2x1x2xf32>) -> tensor<1x2x2x2xf32>
  %2 = "mhlo.batch_norm_inference"(%1, %g, %b, %g, %v) {epsilon = 0.01 : f32, feature_index = 3 : i64}
      : (tensor<1x2x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x2x2xf32>
  return %2 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @exact(
// CHECK-NEXT: mhlo.composite{{.*}}"aten.gelu.default"
// CHECK-NEXT: return
func.func @exact(%x: tensor<8xf32>) -> tensor<8xf32> {
  %half = mhlo.constant dense<0.5> : tensor<8xf32>
  %one = mhlo.constant dense<1.0> : tensor<8xf32>
  %root = mhlo.constant dense<1.41421354> : tensor<8xf32>
  %0 = mhlo.divide %x, %root : tensor<8xf32>
  %1 = mhlo.erf %0 : tensor<8xf32>
  %2 = mhlo.add %1, %one : tensor<8xf32>
  %3 = mhlo.multiply %x, %2 : tensor<8xf32>
  %4 = mhlo.multiply %3, %half : tensor<8xf32>
  return %4 : tensor<8xf32>
}
