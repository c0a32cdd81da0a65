// RUN: tac-opt %s -tac-rewrite=rewrites=transpose_conv_to_convolution | %without_constants | FileCheck %s

// CHECK-LABEL: @same(
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.conv_2d
// CHECK-NEXT: return
func.func @same(%x: tensor<1x3x2x2xf32>) -> tensor<1x6x6x1xf32> {
  %c1 = arith.constant dense<[1, 6, 6, 1]> : tensor<4xi32>
  %c2 = arith.constant dense<[[[[0.5, 0.75], [1.5, -0.5], [1.0, -0.75], [-1.5, 2.0]], [[-2.25, -1.25], [-2.25, -2.25], [2.25, 1.75], [-1.25, 2.25]], [[-2.25, 1.0], [-1.25, -2.0], [0.5, -1.5], [-0.75, 1.25]]]]> : tensor<1x3x4x2xf32>
  %c3 = arith.constant dense<[1.25]> : tensor<1xf32>
  %r = "tfl.transpose_conv"(%c1, %c2, %x, %c3) {padding = "SAME", stride_h = 2 : i32, stride_w = 3 : i32}
      : (tensor<4xi32>, tensor<1x3x4x2xf32>, tensor<1x3x2x2xf32>, tensor<1xf32>) -> tensor<1x6x6x1xf32>
  return %r : tensor<1x6x6x1xf32>
}

// CHECK-LABEL: @valid(
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.pad{{[(" ]}}
// CHECK-NEXT: tfl.conv_2d
// CHECK-NEXT: return
func.func @valid(%x: tensor<1x2x2x1xf32>) -> tensor<1x5x5x2xf32> {
  %c1 = arith.constant dense<[1, 5, 5, 2]> : tensor<4xi32>
  %c2 = arith.constant dense<[[[[2.0], [-1.0], [2.25]], [[1.0], [-1.5], [-1.25]], [[-1.75], [-1.25], [-0.75]]], [[[-0.25], [-0.5], [0.75]], [[0.5], [2.25], [2.25]], [[-0.5], [-2.0], [0.75]]]]> : tensor<2x3x3x1xf32>
  %c3 = "tfl.no_value"() {value} : () -> none
  %r = "tfl.transpose_conv"(%c1, %c2, %x, %c3) {padding = "VALID", stride_h = 2 : i32, stride_w = 2 : i32}
      : (tensor<4xi32>, tensor<2x3x3x1xf32>, tensor<1x2x2x1xf32>, none) -> tensor<1x5x5x2xf32>
  return %r : tensor<1x5x5x2xf32>
}
