// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @product(
// CHECK-NEXT: tfl.hard_swish
// CHECK-NEXT: return
func.func @product(%x: tensor<8xf32>) -> tensor<8xf32> {
  %c1 = arith.constant dense<3.0> : tensor<f32>
  %a = "tfl.add"(%x, %c1) {fused_activation_function = "RELU6"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %b = "tfl.mul"(%x, %a) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %c2 = arith.constant dense<6.0> : tensor<f32>
  %r = "tfl.div"(%b, %c2) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @gate(
// CHECK-NEXT: tfl.hard_swish
// CHECK-NEXT: return
func.func @gate(%x: tensor<8xf32>) -> tensor<8xf32> {
  %c1 = arith.constant dense<0.16666667> : tensor<f32>
  %a = "tfl.mul"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %c2 = arith.constant dense<0.5> : tensor<f32>
  %b = "tfl.add"(%a, %c2) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %c = "tfl.relu_0_to_1"(%b) : (tensor<8xf32>) -> tensor<8xf32>
  %r = "tfl.mul"(%c, %x) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @other_input(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.div
// CHECK-NEXT: return
func.func @other_input(%x: tensor<8xf32>, %y: tensor<8xf32>) -> tensor<8xf32> {
  %c1 = arith.constant dense<3.0> : tensor<f32>
  %a = "tfl.add"(%x, %c1) {fused_activation_function = "RELU6"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  %b = "tfl.mul"(%y, %a) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<8xf32>) -> tensor<8xf32>
  %c2 = arith.constant dense<6.0> : tensor<f32>
  %r = "tfl.div"(%b, %c2) {fused_activation_function = "NONE"}
      : (tensor<8xf32>, tensor<f32>) -> tensor<8xf32>
  return %r : tensor<8xf32>
}
