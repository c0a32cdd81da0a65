// RUN: tac-opt %s -tac-rewrite=rewrites=flatten_gather_indices | FileCheck %s

// CHECK-LABEL: @matrix(
// CHECK: tfl.reshape{{.*}} tensor<6xi32>{{$}}
// CHECK: tfl.gather{{.*}} tensor<6x4xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<2x3x4xf32>{{$}}
func.func @matrix(%a: tensor<9x4xf32>, %b: tensor<2x3xi32>) -> tensor<2x3x4xf32> {
  %r = "tfl.gather"(%a, %b) {axis = 0 : i32}
      : (tensor<9x4xf32>, tensor<2x3xi32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
