// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @neutral(
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: return
func.func @neutral(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<0.0> : tensor<2x3xf32>
  %a = "tfl.add"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %c2 = arith.constant dense<1.0> : tensor<f32>
  %b = "tfl.mul"(%c2, %a) {fused_activation_function = "NONE"}
      : (tensor<f32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %c3 = arith.constant dense<[0, 0]> : tensor<2xi32>
  %c4 = arith.constant dense<[2, 3]> : tensor<2xi32>
  %c = "tfl.slice"(%b, %c3, %c4)
      : (tensor<2x3xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x3xf32>
  %c5 = arith.constant dense<[[0, 0], [0, 0]]> : tensor<2x2xi32>
  %d = "tfl.pad"(%c, %c5) : (tensor<2x3xf32>, tensor<2x2xi32>) -> tensor<2x3xf32>
  %c6 = arith.constant dense<true> : tensor<i1>
  %c7 = arith.constant dense<0.0> : tensor<f32>
  %e = "tfl.select_v2"(%c6, %d, %c7)
      : (tensor<i1>, tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  %r = "tfl.tanh"(%e) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @still_work(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.sub
// CHECK-NEXT: tfl.reverse_v2
// CHECK-NEXT: return
func.func @still_work(%x: tensor<3xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<0.0> : tensor<2x3xf32>
  %a = "tfl.add"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<3xf32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %c2 = arith.constant dense<0.0> : tensor<f32>
  %b = "tfl.sub"(%c2, %a) {fused_activation_function = "NONE"}
      : (tensor<f32>, tensor<2x3xf32>) -> tensor<2x3xf32>
  %c3 = arith.constant dense<[0]> : tensor<1xi32>
  %r = "tfl.reverse_v2"(%b, %c3) : (tensor<2x3xf32>, tensor<1xi32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// A result stays a tensor of its own.
// CHECK-LABEL: @only_op(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @only_op(%x: tensor<3xf32>) -> tensor<3xf32> {
  %c1 = arith.constant dense<1.0> : tensor<f32>
  %r = "tfl.mul"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<3xf32>, tensor<f32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
