// RUN: tac-opt %s -tac-rewrite=rewrites=plain_cumsum | %without_constants | FileCheck %s

// CHECK-LABEL: @last_axis(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.cumsum
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @last_axis(%x: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %c1 = arith.constant dense<-1> : tensor<i32>
  %r = "tfl.cumsum"(%x, %c1) : (tensor<2x4xf32>, tensor<i32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}

// CHECK-LABEL: @options(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.cumsum
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @options(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %c1 = arith.constant dense<0> : tensor<i32>
  %r = "tfl.cumsum"(%x, %c1) {exclusive = true, reverse = true}
      : (tensor<3x2xf32>, tensor<i32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
