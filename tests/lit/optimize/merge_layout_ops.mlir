// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @reshapes(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @reshapes(%x: tensor<2x6xf32>) -> tensor<4x3xf32> {
  %c1 = arith.constant dense<[3, 4]> : tensor<2xi32>
  %a = "tfl.reshape"(%x, %c1) : (tensor<2x6xf32>, tensor<2xi32>) -> tensor<3x4xf32>
  %c2 = arith.constant dense<0> : tensor<i32>
  %b = "tfl.expand_dims"(%a, %c2) : (tensor<3x4xf32>, tensor<i32>) -> tensor<1x3x4xf32>
  %c3 = arith.constant dense<[4, 3]> : tensor<2xi32>
  %r = "tfl.reshape"(%b, %c3) : (tensor<1x3x4xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  return %r : tensor<4x3xf32>
}

// CHECK-LABEL: @inverse(
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: return
func.func @inverse(%x: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %c1 = arith.constant dense<[1, 2, 0]> : tensor<3xi32>
  %a = "tfl.transpose"(%x, %c1) : (tensor<2x3x4xf32>, tensor<3xi32>) -> tensor<3x4x2xf32>
  %c2 = arith.constant dense<[2, 0, 1]> : tensor<3xi32>
  %b = "tfl.transpose"(%a, %c2) : (tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<2x3x4xf32>
  %r = "tfl.tanh"(%b) : (tensor<2x3x4xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}

// CHECK-LABEL: @patches(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @patches(%x: tensor<1x2x3x4xf32>) -> tensor<1x6x4xf32> {
  %c1 = arith.constant dense<[0, 3, 1, 2]> : tensor<4xi32>
  %a = "tfl.transpose"(%x, %c1) : (tensor<1x2x3x4xf32>, tensor<4xi32>) -> tensor<1x4x2x3xf32>
  %c2 = arith.constant dense<[1, 4, 6]> : tensor<3xi32>
  %b = "tfl.reshape"(%a, %c2) : (tensor<1x4x2x3xf32>, tensor<3xi32>) -> tensor<1x4x6xf32>
  %c3 = arith.constant dense<[0, 2, 1]> : tensor<3xi32>
  %r = "tfl.transpose"(%b, %c3) : (tensor<1x4x6xf32>, tensor<3xi32>) -> tensor<1x6x4xf32>
  return %r : tensor<1x6x4xf32>
}

// CHECK-LABEL: @heads(
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: return
func.func @heads(%x: tensor<3x4x2xf32>) -> tensor<4x2x3xf32> {
  %c1 = arith.constant dense<[1, 0, 2]> : tensor<3xi32>
  %a = "tfl.transpose"(%x, %c1) : (tensor<3x4x2xf32>, tensor<3xi32>) -> tensor<4x3x2xf32>
  %c2 = arith.constant dense<[2, 2, 3, 2]> : tensor<4xi32>
  %b = "tfl.reshape"(%a, %c2) : (tensor<4x3x2xf32>, tensor<4xi32>) -> tensor<2x2x3x2xf32>
  %c3 = arith.constant dense<[0, 1, 3, 2]> : tensor<4xi32>
  %c = "tfl.transpose"(%b, %c3) : (tensor<2x2x3x2xf32>, tensor<4xi32>) -> tensor<2x2x2x3xf32>
  %c4 = arith.constant dense<[4, 2, 3]> : tensor<3xi32>
  %r = "tfl.reshape"(%c, %c4) : (tensor<2x2x2x3xf32>, tensor<3xi32>) -> tensor<4x2x3xf32>
  return %r : tensor<4x2x3xf32>
}

// CHECK-LABEL: @uneven(
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.transpose
// CHECK-NEXT: return
func.func @uneven(%x: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %c1 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %a = "tfl.transpose"(%x, %c1) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %c2 = arith.constant dense<[2, 3]> : tensor<2xi32>
  %b = "tfl.reshape"(%a, %c2) : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %c3 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %r = "tfl.transpose"(%b, %c3) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
