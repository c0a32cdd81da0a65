// RUN: tac-opt %s -tac-rewrite=rewrites=pack_to_concatenation | FileCheck %s

// CHECK-LABEL: @first_axis(
// CHECK: tfl.concatenation{{.*}} tensor<4x3xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<2x2x3xf32>{{$}}
func.func @first_axis(%a: tensor<2x3xf32>, %b: tensor<2x3xf32>) -> tensor<2x2x3xf32> {
  %r = "tfl.pack"(%a, %b) {axis = 0 : i32, values_count = 2 : i32}
      : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x2x3xf32>
  return %r : tensor<2x2x3xf32>
}

// CHECK-LABEL: @last_axis(
// CHECK: tfl.reshape{{.*}} tensor<3x1xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<3x1xf32>{{$}}
// CHECK: tfl.concatenation{{.*}} tensor<3x2xf32>{{$}}
func.func @last_axis(%a: tensor<3xf32>, %b: tensor<3xf32>) -> tensor<3x2xf32> {
  %r = "tfl.pack"(%a, %b) {axis = 1 : i32, values_count = 2 : i32}
      : (tensor<3xf32>, tensor<3xf32>) -> tensor<3x2xf32>
  return %r : tensor<3x2xf32>
}
