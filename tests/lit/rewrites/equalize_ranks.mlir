// RUN: tac-opt %s -tac-rewrite=rewrites=equalize_ranks | FileCheck %s

// CHECK-LABEL: @lower_rank(
// CHECK: tfl.reshape{{.*}} tensor<1x3x1xf32>{{$}}
// CHECK: tfl.add{{.*}} tensor<2x3x4xf32>{{$}}
func.func @lower_rank(%a: tensor<2x3x4xf32>, %b: tensor<3x1xf32>) -> tensor<2x3x4xf32> {
  %r = "tfl.add"(%a, %b) {fused_activation_function = "NONE"}
      : (tensor<2x3x4xf32>, tensor<3x1xf32>) -> tensor<2x3x4xf32>
  return %r : tensor<2x3x4xf32>
}
