// RUN: tac-opt %s -tac-rewrite=rewrites=expand_prelu_alpha | %without_constants | FileCheck %s

// CHECK-LABEL: @one_value(
// CHECK-NEXT: tfl.prelu{{.*}}tensor<3xf32>
// CHECK-NEXT: return
func.func @one_value(%x: tensor<1x2x3xf32>) -> tensor<1x2x3xf32> {
  %c1 = arith.constant dense<[0.25]> : tensor<1xf32>
  %r = "tfl.prelu"(%x, %c1) : (tensor<1x2x3xf32>, tensor<1xf32>) -> tensor<1x2x3xf32>
  return %r : tensor<1x2x3xf32>
}

// CHECK-LABEL: @by_row(
// CHECK-NEXT: tfl.prelu{{.*}}tensor<1x2x2x3xf32>
// CHECK-NEXT: return
func.func @by_row(%x: tensor<2x2x2x3xf32>) -> tensor<2x2x2x3xf32> {
  %c1 = arith.constant dense<[[[-0.25]], [[1.75]]]> : tensor<2x1x1xf32>
  %r = "tfl.prelu"(%x, %c1) : (tensor<2x2x2x3xf32>, tensor<2x1x1xf32>) -> tensor<2x2x2x3xf32>
  return %r : tensor<2x2x2x3xf32>
}
