// RUN: tac-opt %s -tac-rewrite=rewrites=concatenation_to_rank_4 | FileCheck %s

// CHECK-LABEL: @rank_2(
// CHECK: tfl.reshape{{.*}} tensor<1x1x2x3xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<1x1x2x1xf32>{{$}}
// CHECK: tfl.concatenation{{.*}}axis = 3 :
// CHECK: tfl.reshape{{.*}} tensor<2x4xf32>{{$}}
func.func @rank_2(%a: tensor<2x3xf32>, %b: tensor<2x1xf32>) -> tensor<2x4xf32> {
  %r = "tfl.concatenation"(%a, %b) {axis = 1 : i32, fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<2x1xf32>) -> tensor<2x4xf32>
  return %r : tensor<2x4xf32>
}
