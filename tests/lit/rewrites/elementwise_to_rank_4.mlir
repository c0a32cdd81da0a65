// RUN: tac-opt %s -tac-rewrite=rewrites=elementwise_to_rank_4 | %without_constants | FileCheck %s

// CHECK-LABEL: @vector(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.mul{{.*}}1x1x1x6xf32
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @vector(%x: tensor<6xf32>) -> tensor<6xf32> {
  %c1 = arith.constant dense<[-0.5, -0.25, -1.5, -1.75, 0.75, 1.0]> : tensor<6xf32>
  %r = "tfl.mul"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<6xf32>, tensor<6xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: @softmax(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.softmax
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @softmax(%x: tensor<5xf32>) -> tensor<5xf32> {
  %r = "tfl.softmax"(%x) {beta = 1.0 : f32} : (tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: @quantized(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @quantized(%x: tensor<2x3x!quant.uniform<i8:f32, 0.05:3>>, %y: tensor<3x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<2x3x!quant.uniform<i8:f32, 0.1:-2>> {
  %r = "tfl.add"(%x, %y) {fused_activation_function = "NONE"}
      : (tensor<2x3x!quant.uniform<i8:f32, 0.05:3>>, tensor<3x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<2x3x!quant.uniform<i8:f32, 0.1:-2>>
  return %r : tensor<2x3x!quant.uniform<i8:f32, 0.1:-2>>
}
