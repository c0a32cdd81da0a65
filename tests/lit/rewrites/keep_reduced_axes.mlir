// RUN: tac-opt %s -tac-rewrite=rewrites=keep_reduced_axes | %without_constants | FileCheck %s

// CHECK-LABEL: @mean(
// CHECK-NEXT: tfl.mean{{.*}}keep_dims = true
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @mean(%x: tensor<1x4x3xf32>) -> tensor<4xf32> {
  %c1 = arith.constant dense<[0, 2]> : tensor<2xi32>
  %r = "tfl.mean"(%x, %c1) : (tensor<1x4x3xf32>, tensor<2xi32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @rounds_differently(
// CHECK-NEXT: tfl.mean
// CHECK-NEXT: return
func.func @rounds_differently(%x: tensor<1x2x2x3x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<1x3x!quant.uniform<i8:f32, 0.05:3>> {
  %c1 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = "tfl.mean"(%x, %c1)
      : (tensor<1x2x2x3x!quant.uniform<i8:f32, 0.05:3>>, tensor<2xi32>) -> tensor<1x3x!quant.uniform<i8:f32, 0.05:3>>
  return %r : tensor<1x3x!quant.uniform<i8:f32, 0.05:3>>
}
