// RUN: tac-opt %s -tac-simplify | FileCheck %s

// CHECK-LABEL: @scale_and_bias(
// CHECK-NOT: multiply
// CHECK: stablehlo.convolution
// CHECK-NOT: multiply
// CHECK: stablehlo.add
// CHECK-NEXT: return
func.func @scale_and_bias(%x: tensor<1x3x3x1xf32>) -> tensor<1x2x2x2xf32> {
  %w = stablehlo.constant dense<[[[[-0.5, 2.25]], [[2.0, -1.25]]], [[[0.5, 1.5]], [[2.25, -1.75]]]]> : tensor<2x2x1x2xf32>
  %b = stablehlo.constant dense<[-2.25, 1.5]> : tensor<2xf32>
  %v = stablehlo.constant dense<[1.25, 2.25]> : tensor<2xf32>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x3x3x1xf32>, tensor<2x2x1x2xf32>) -> tensor<1x2x2x2xf32>
  %1 = stablehlo.broadcast_in_dim %b, dims = [3] : (tensor<2xf32>) -> tensor<1x2x2x2xf32>
  %2 = stablehlo.add %0, %1 : tensor<1x2x2x2xf32>
  %3 = stablehlo.rsqrt %v : tensor<2xf32>
  %4 = stablehlo.broadcast_in_dim %3, dims = [3] : (tensor<2xf32>) -> tensor<1x2x2x2xf32>
  %5 = stablehlo.multiply %2, %4 : tensor<1x2x2x2xf32>
  return %5 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @batch_norm(
// CHECK-NOT: batch_norm_inference
// CHECK: broadcast_dimensions = array<i64: 1>
// CHECK-NEXT: stablehlo.add
// CHECK-NEXT: return
func.func @batch_norm(%x: tensor<1x1x3x3xf32>) -> tensor<1x2x2x2xf32> {
  %w = stablehlo.constant dense<[[[[-0.5, -0.75], [1.5, 2.0]]], [[[2.0, 1.5], [0.75, -1.25]]]]> : tensor<2x1x2x2xf32>
  %g = stablehlo.constant dense<[-0.5, -1.25]> : tensor<2xf32>
  %b = stablehlo.constant dense<[1.75, 0.75]> : tensor<2xf32>
  %m = stablehlo.constant dense<[-2.25, -1.75]> : tensor<2xf32>
  %v = stablehlo.constant dense<[0.75, 0.25]> : tensor<2xf32>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x1x3x3xf32>, tensor<2x1x2x2xf32>) -> tensor<1x2x2x2xf32>
  %1 = "stablehlo.batch_norm_inference"(%0, %g, %b, %m, %v) {epsilon = 0.01 : f32, feature_index = 1 : i64}
      : (tensor<1x2x2x2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<1x2x2x2xf32>
  return %1 : tensor<1x2x2x2xf32>
}

// CHECK-LABEL: @dense(
// CHECK-NEXT: stablehlo.constant
// CHECK-NEXT: stablehlo.dot_general
// CHECK-NEXT: return
func.func @dense(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = stablehlo.constant dense<[[0.5, -2.25], [-0.25, 1.5]]> : tensor<2x2xf32>
  %s = stablehlo.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [1] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = stablehlo.broadcast_in_dim %s, dims = [1] : (tensor<2xf32>) -> tensor<2x2xf32>
  %2 = stablehlo.divide %0, %1 : tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @by_row(
// CHECK: stablehlo.multiply
func.func @by_row(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %w = stablehlo.constant dense<[[0.75, 1.0], [0.75, 2.25]]> : tensor<2x2xf32>
  %s = stablehlo.constant dense<[2.0, -3.0]> : tensor<2xf32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = stablehlo.broadcast_in_dim %s, dims = [0] : (tensor<2xf32>) -> tensor<2x2xf32>
  %2 = stablehlo.multiply %0, %1 : tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// CHECK-LABEL: @padded_convolution(
// CHECK-NOT: stablehlo.pad
// CHECK: padding = dense<{{\[\[}}2, 0], [0, 3]]>
func.func @padded_convolution(%x: tensor<1x3x3x1xf32>) -> tensor<1x4x5x1xf32> {
  %w = stablehlo.constant dense<[[[[1.25]], [[-1.25]]], [[[0.5]], [[-1.5]]]]> : tensor<2x2x1x1xf32>
  %z = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.pad %x, %z, low = [0, 1, 0, 0], high = [0, 0, 2, 0], interior = [0, 0, 0, 0]
      : (tensor<1x3x3x1xf32>, tensor<f32>) -> tensor<1x4x5x1xf32>
  %1 = stablehlo.convolution(%0, %w) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {pad = [[1, 0], [0, 1]]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x4x5x1xf32>, tensor<2x2x1x1xf32>) -> tensor<1x4x5x1xf32>
  return %1 : tensor<1x4x5x1xf32>
}

// CHECK-LABEL: @padded_pool(
// CHECK-NOT: stablehlo.pad
// CHECK: stablehlo.reduce_window
// CHECK: stablehlo.maximum
func.func @padded_pool(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %least = stablehlo.constant dense<0xFF800000> : tensor<f32>
  %0 = stablehlo.pad %x, %least, low = [1, 0], high = [0, 1], interior = [0, 0] : (tensor<4x4xf32>, tensor<f32>) -> tensor<5x5xf32>
  %1 = "stablehlo.reduce_window"(%0, %least) ({
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %larger = stablehlo.maximum %a, %b : tensor<f32>
    stablehlo.return %larger : tensor<f32>
  }) {window_dimensions = array<i64: 2, 2>} : (tensor<5x5xf32>, tensor<f32>) -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}

// CHECK-LABEL: @relu6(
// CHECK-NOT: maximum
// CHECK: stablehlo.clamp
// CHECK-NEXT: return
func.func @relu6(%x: tensor<8xf32>) -> tensor<8xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<8xf32>
  %six = stablehlo.constant dense<6.0> : tensor<8xf32>
  %0 = stablehlo.maximum %zero, %x : tensor<8xf32>
  %1 = stablehlo.minimum %0, %six : tensor<8xf32>
  return %1 : tensor<8xf32>
}

// CHECK-LABEL: @exact(
// CHECK-NEXT: stablehlo.composite{{.*}}approximate = "none"{{.*}}"aten.gelu.default"
// CHECK-NEXT: return
func.func @exact(%x: tensor<8xf32>) -> tensor<8xf32> {
  %half = stablehlo.constant dense<0.5> : tensor<8xf32>
  %root = stablehlo.constant dense<-0.707106769> : tensor<8xf32>
  %0 = stablehlo.multiply %x, %root : tensor<8xf32>
  %1 = chlo.erfc %0 : tensor<8xf32> -> tensor<8xf32>
  %2 = stablehlo.multiply %half, %x : tensor<8xf32>
  %3 = stablehlo.multiply %2, %1 : tensor<8xf32>
  return %3 : tensor<8xf32>
}

// CHECK-LABEL: @swish(
// CHECK-NEXT: stablehlo.composite{{.*}}"aten.hardswish.default"
// CHECK-NEXT: return
func.func @swish(%x: tensor<8xf32>) -> tensor<8xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<8xf32>
  %three = stablehlo.constant dense<3.0> : tensor<8xf32>
  %six = stablehlo.constant dense<6.0> : tensor<8xf32>
  %0 = stablehlo.add %x, %three : tensor<8xf32>
  %1 = stablehlo.clamp %zero, %0, %six : tensor<8xf32>
  %2 = stablehlo.divide %1, %six : tensor<8xf32>
  %3 = stablehlo.multiply %x, %2 : tensor<8xf32>
  return %3 : tensor<8xf32>
}
