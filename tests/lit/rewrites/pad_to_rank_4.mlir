// RUN: tac-opt %s -tac-rewrite=rewrites=pad_to_rank_4 | FileCheck %s

// CHECK-LABEL: @rank_2(
// CHECK: [0, 0], [0, 0], [0, 1], [2, 0]
// CHECK: tfl.reshape{{.*}} tensor<1x1x2x3xf32>{{$}}
// CHECK: tfl.pad{{.*}} tensor<1x1x3x5xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<3x5xf32>{{$}}
func.func @rank_2(%a: tensor<2x3xf32>) -> tensor<3x5xf32> {
  %b = arith.constant dense<[[0, 1], [2, 0]]> : tensor<2x2xi32>
  %r = "tfl.pad"(%a, %b) : (tensor<2x3xf32>, tensor<2x2xi32>) -> tensor<3x5xf32>
  return %r : tensor<3x5xf32>
}
