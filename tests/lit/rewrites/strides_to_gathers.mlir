// RUN: tac-opt %s -tac-rewrite=rewrites=strides_to_gathers | %without_constants | FileCheck %s

// CHECK-LABEL: @reversed(
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: return
func.func @reversed(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<[1]> : tensor<1xi32>
  %r = "tfl.reverse_v2"(%x, %c1) : (tensor<2x3xf32>, tensor<1xi32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @strided(
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: return
func.func @strided(%x: tensor<3x6xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[1, 4]> : tensor<2xi32>
  %c2 = arith.constant dense<[3, 0]> : tensor<2xi32>
  %c3 = arith.constant dense<[1, -2]> : tensor<2xi32>
  %r = "tfl.strided_slice"(%x, %c1, %c2, %c3)
      : (tensor<3x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
