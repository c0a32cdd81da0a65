// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @twice(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: tfl.exp
// CHECK-NEXT: tfl.add_n
// CHECK-NEXT: return
func.func @twice(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = arith.constant dense<2.0> : tensor<f32>
  %a = "tfl.mul"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %c2 = arith.constant dense<2.0> : tensor<f32>
  %b = "tfl.mul"(%x, %c2) {fused_activation_function = "NONE"}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %c3 = arith.constant dense<3.0> : tensor<f32>
  %c = "tfl.mul"(%x, %c3) {fused_activation_function = "NONE"}
      : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %d = "tfl.tanh"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %e = "tfl.exp"(%b) : (tensor<4xf32>) -> tensor<4xf32>
  %r = "tfl.add_n"(%d, %e, %c) : (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @both_returned(
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: return
func.func @both_returned(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %a = "tfl.tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tfl.tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}
