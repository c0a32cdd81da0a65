// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @implicit(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @implicit(%x: tensor<2x3xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<[2, 3]> : tensor<2xi32>
  %a = "tfl.broadcast_to"(%y, %c1) : (tensor<3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %r = "tfl.mul"(%x, %a) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @needed(
// CHECK-NEXT: tfl.broadcast_to
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @needed(%x: tensor<3xf32>, %y: tensor<3xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<[2, 3]> : tensor<2xi32>
  %a = "tfl.broadcast_to"(%y, %c1) : (tensor<3xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %r = "tfl.mul"(%x, %a) {fused_activation_function = "NONE"}
      : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
