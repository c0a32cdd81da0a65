// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @channels_first(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.mean
// CHECK-NEXT: tfl.sub
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: return
func.func @channels_first(%x: tensor<1x3x4x2xf32>, %y: tensor<1x3x4x2xf32>) -> tensor<1x4x5x2xf32> {
  %c1 = arith.constant dense<[0, 3, 1, 2]> : tensor<4xi32>
  %a = "tfl.transpose"(%x, %c1) : (tensor<1x3x4x2xf32>, tensor<4xi32>) -> tensor<1x2x3x4xf32>
  %c2 = arith.constant dense<[0, 3, 1, 2]> : tensor<4xi32>
  %b = "tfl.transpose"(%y, %c2) : (tensor<1x3x4x2xf32>, tensor<4xi32>) -> tensor<1x2x3x4xf32>
  %c3 = arith.constant dense<[[[-1.25]], [[0.75]]]> : tensor<2x1x1xf32>
  %c = "tfl.mul"(%a, %c3) {fused_activation_function = "NONE"}
      : (tensor<1x2x3x4xf32>, tensor<2x1x1xf32>) -> tensor<1x2x3x4xf32>
  %d = "tfl.add"(%c, %b) {fused_activation_function = "NONE"}
      : (tensor<1x2x3x4xf32>, tensor<1x2x3x4xf32>) -> tensor<1x2x3x4xf32>
  %c4 = arith.constant dense<[[0, 0], [0, 0], [1, 0], [0, 2]]> : tensor<4x2xi32>
  %e = "tfl.pad"(%d, %c4) : (tensor<1x2x3x4xf32>, tensor<4x2xi32>) -> tensor<1x2x4x6xf32>
  %c5 = arith.constant dense<[2, 3]> : tensor<2xi32>
  %f = "tfl.mean"(%e, %c5) {keep_dims = true}
      : (tensor<1x2x4x6xf32>, tensor<2xi32>) -> tensor<1x2x1x1xf32>
  %g = "tfl.sub"(%e, %f) {fused_activation_function = "NONE"}
      : (tensor<1x2x4x6xf32>, tensor<1x2x1x1xf32>) -> tensor<1x2x4x6xf32>
  %h = "tfl.concatenation"(%g, %e) {fused_activation_function = "NONE", axis = 1 : i32}
      : (tensor<1x2x4x6xf32>, tensor<1x2x4x6xf32>) -> tensor<1x4x4x6xf32>
  %c6 = arith.constant dense<[0, 1, 0, 1]> : tensor<4xi32>
  %c7 = arith.constant dense<[1, 2, 4, 5]> : tensor<4xi32>
  %i = "tfl.slice"(%h, %c6, %c7)
      : (tensor<1x4x4x6xf32>, tensor<4xi32>, tensor<4xi32>) -> tensor<1x2x4x5xf32>
  %c8 = arith.constant dense<[0, 2, 3, 1]> : tensor<4xi32>
  %r = "tfl.transpose"(%i, %c8) : (tensor<1x2x4x5xf32>, tensor<4xi32>) -> tensor<1x4x5x2xf32>
  return %r : tensor<1x4x5x2xf32>
}

// CHECK-LABEL: @halves(
// CHECK-NEXT: tfl.split
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @halves(%x: tensor<2x4xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %a = "tfl.transpose"(%x, %c1) : (tensor<2x4xf32>, tensor<2xi32>) -> tensor<4x2xf32>
  %c2 = arith.constant dense<0> : tensor<i32>
  %b, %c = "tfl.split"(%c2, %a) {num_splits = 2 : i32}
      : (tensor<i32>, tensor<4x2xf32>) -> (tensor<2x2xf32>, tensor<2x2xf32>)
  %d = "tfl.mul"(%b, %c) {fused_activation_function = "NONE"}
      : (tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %c3 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %r = "tfl.transpose"(%d, %c3) : (tensor<2x2xf32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @no_gain(
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: return
func.func @no_gain(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %c1 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %a = "tfl.transpose"(%x, %c1) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %r = "tfl.tanh"(%a) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
