// RUN: tac-opt %s -tac-rewrite=rewrites=fully_connected_to_rank_2 | FileCheck %s

// CHECK-LABEL: @keeps_dimensions(
// CHECK: tfl.fully_connected{{.*}}keep_num_dims = false{{.*}} tensor<10x3xf32>
// CHECK: tfl.reshape{{.*}} tensor<2x5x3xf32>{{$}}
func.func @keeps_dimensions(%a: tensor<2x5x4xf32>, %b: tensor<3x4xf32>) -> tensor<2x5x3xf32> {
  %c = "tfl.no_value"() {value} : () -> none
  %r = "tfl.fully_connected"(%a, %b, %c) {fused_activation_function = "NONE", keep_num_dims = true}
      : (tensor<2x5x4xf32>, tensor<3x4xf32>, none) -> tensor<2x5x3xf32>
  return %r : tensor<2x5x3xf32>
}
