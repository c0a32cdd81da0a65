// RUN: tacctl partition %s --profile %S/chip.textproto -o - | FileCheck %s

// MHLO has StableHLO's forms, with lists held as tensors.
// CHECK-LABEL: func @main
// CHECK-NEXT: call @func_0_GPU_FLOAT
// CHECK-NEXT: call @func_1_CPU_FLOAT
// CHECK: func private @func_0_GPU_FLOAT
// CHECK: "mhlo.convolution"{{.*}} #mhlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>
// CHECK-SAME: window_reversal = dense<false> : tensor<2xi1>, window_strides = dense<1> : tensor<2xi64>
// CHECK: "mhlo.multiply"
// CHECK: dimensions = dense<[1, 2]> : tensor<2xi64>, tac.device = "GPU"
// CHECK: func private @func_1_CPU_FLOAT
// CHECK-NEXT: "mhlo.topk"(%arg0) {k = 1 : i64, largest = true
func.func @main(%x: tensor<1x8x8x3xf32>, %scale: tensor<2xf32>) -> tensor<1x1xi32> {
  %w = mhlo.constant dense<0.5> : tensor<1x1x3x2xf32>
  %zero = mhlo.constant dense<0.0> : tensor<f32>
  %0 = mhlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f],
      window = {stride = [1, 1], pad = [[0, 0], [0, 0]], reverse = [false, false]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x8x8x3xf32>, tensor<1x1x3x2xf32>) -> tensor<1x8x8x2xf32>
  %1 = "mhlo.broadcast_in_dim"(%scale) <{broadcast_dimensions = dense<3> : tensor<1xi64>}> : (tensor<2xf32>) -> tensor<1x8x8x2xf32>
  %2 = mhlo.multiply %0, %1 : tensor<1x8x8x2xf32>
  %3 = mhlo.reduce(%2 init: %zero) applies mhlo.add across dimensions = [1, 2] : (tensor<1x8x8x2xf32>, tensor<f32>) -> tensor<1x2xf32>
  %4:2 = mhlo.topk(%3, k = 1, largest = true) : tensor<1x2xf32> -> (tensor<1x1xf32>, tensor<1x1xi32>)
  return %4#1 : tensor<1x1xi32>
}
