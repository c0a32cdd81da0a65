// RUN: tac-opt %s -tac-rewrite=rewrites=slice_to_rank_4 | FileCheck %s

// CHECK-LABEL: @rank_2(
// CHECK: dense<[0, 0, 1, 2]>
// CHECK: tfl.reshape{{.*}} tensor<1x1x4x6xf32>{{$}}
// CHECK: tfl.slice{{.*}} tensor<1x1x2x3xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<2x3xf32>{{$}}
func.func @rank_2(%a: tensor<4x6xf32>) -> tensor<2x3xf32> {
  %b = arith.constant dense<[1, 2]> : tensor<2xi32>
  %c = arith.constant dense<[2, 3]> : tensor<2xi32>
  %r = "tfl.slice"(%a, %b, %c) : (tensor<4x6xf32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}
