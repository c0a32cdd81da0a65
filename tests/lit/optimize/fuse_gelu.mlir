// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @with_tanh(
// CHECK-NEXT: tfl.gelu{{.*}}approximate = true
// CHECK-NEXT: return
func.func @with_tanh(%x: tensor<8xf32>) -> tensor<8xf32> {
  %a = "tfl.mul"(%x, %x) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %b = "tfl.mul"(%a, %x) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %c1 = arith.constant dense<0.044715> : tensor<f32>
  %c = "tfl.mul"(%b, %c1) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %d = "tfl.add"(%x, %c) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %c2 = arith.constant dense<0.7978846> : tensor<f32>
  %e = "tfl.mul"(%d, %c2) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %f = "tfl.tanh"(%e) : (tensor<8xf32>) -> tensor<8xf32>
  %c3 = arith.constant dense<1.0> : tensor<f32>
  %g = "tfl.add"(%f, %c3) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %c4 = arith.constant dense<0.5> : tensor<f32>
  %h = "tfl.mul"(%x, %c4) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %r = "tfl.mul"(%h, %g) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @other_curve(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @other_curve(%x: tensor<8xf32>) -> tensor<8xf32> {
  %a = "tfl.mul"(%x, %x) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %b = "tfl.mul"(%a, %x) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %c1 = arith.constant dense<0.05> : tensor<f32>
  %c = "tfl.mul"(%b, %c1) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %d = "tfl.add"(%x, %c) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %c2 = arith.constant dense<0.7978846> : tensor<f32>
  %e = "tfl.mul"(%d, %c2) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %f = "tfl.tanh"(%e) : (tensor<8xf32>) -> tensor<8xf32>
  %c3 = arith.constant dense<1.0> : tensor<f32>
  %g = "tfl.add"(%f, %c3) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %c4 = arith.constant dense<0.5> : tensor<f32>
  %h = "tfl.mul"(%x, %c4) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %r = "tfl.mul"(%h, %g) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
