// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @clamped(
// CHECK-NEXT: tfl.fully_connected{{.*}}"RELU6"
// CHECK-NEXT: return
func.func @clamped(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[-1.0, -2.25, 0.5], [1.5, 2.0, 0.25]]> : tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %a = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<2x3xf32>, none) -> tensor<2x2xf32>
  %c3 = arith.constant dense<0.0> : tensor<f32>
  %b = "tfl.maximum"(%a, %c3) : (tensor<2x2xf32>, tensor<f32>) -> tensor<2x2xf32>
  %c4 = arith.constant dense<6.0> : tensor<f32>
  %r = "tfl.minimum"(%c4, %b) : (tensor<f32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @limits(
// CHECK-NEXT: tfl.relu_n1_to_1
// CHECK-NEXT: return
func.func @limits(%x: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = arith.constant dense<1.0> : tensor<f32>
  %a = "tfl.minimum"(%x, %c1) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  %c2 = arith.constant dense<-1.0> : tensor<f32>
  %r = "tfl.maximum"(%a, %c2) : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @shared(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.relu{{[(" ]}}
// CHECK-NEXT: return
func.func @shared(%x: tensor<4xf32>, %y: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %a = "tfl.add"(%x, %y) {fused_activation_function = "NONE"}
      : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  %b = "tfl.relu"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %a, %b : tensor<4xf32>, tensor<4xf32>
}
