// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @statistics(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: return
func.func @statistics(%x: tensor<1x4x1xf32>) -> tensor<1x4x1xf32> {
  %c1 = arith.constant dense<[4]> : tensor<1xi32>
  %a = "tfl.reshape"(%x, %c1) : (tensor<1x4x1xf32>, tensor<1xi32>) -> tensor<4xf32>
  %b = "tfl.mul"(%a, %a) {fused_activation_function = "NONE"}
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %c2 = arith.constant dense<[-2.25, 1.5, -1.75, 1.75]> : tensor<4xf32>
  %c = "tfl.add"(%b, %c2) {fused_activation_function = "NONE"}
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %d = "tfl.tanh"(%c) : (tensor<4xf32>) -> tensor<4xf32>
  %c3 = arith.constant dense<[1, 4, 1]> : tensor<3xi32>
  %r = "tfl.reshape"(%d, %c3) : (tensor<4xf32>, tensor<3xi32>) -> tensor<1x4x1xf32>
  return %r : tensor<1x4x1xf32>
}

// CHECK-LABEL: @rows(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.softmax
// CHECK-NEXT: return
func.func @rows(%x: tensor<2x2x3xf32>) -> tensor<2x2x3xf32> {
  %c1 = arith.constant dense<[4, 3]> : tensor<2xi32>
  %a = "tfl.reshape"(%x, %c1) : (tensor<2x2x3xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  %c2 = arith.constant dense<[-1.5, -1.25, -0.75]> : tensor<3xf32>
  %b = "tfl.mul"(%a, %c2) {fused_activation_function = "NONE"}
      : (tensor<4x3xf32>, tensor<3xf32>) -> tensor<4x3xf32>
  %c = "tfl.softmax"(%b) {beta = 1.0 : f32} : (tensor<4x3xf32>) -> tensor<4x3xf32>
  %c3 = arith.constant dense<[2, 2, 3]> : tensor<3xi32>
  %r = "tfl.reshape"(%c, %c3) : (tensor<4x3xf32>, tensor<3xi32>) -> tensor<2x2x3xf32>
  return %r : tensor<2x2x3xf32>
}
