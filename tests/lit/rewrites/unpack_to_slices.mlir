// RUN: tac-opt %s -tac-rewrite=rewrites=unpack_to_slices | FileCheck %s

// CHECK-LABEL: @rows(
// CHECK: dense<[1, -1]>
// CHECK: tfl.slice{{.*}} tensor<1x3xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<3xf32>{{$}}
// CHECK: tfl.slice{{.*}} tensor<1x3xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<3xf32>{{$}}
func.func @rows(%a: tensor<2x3xf32>) -> (tensor<3xf32>, tensor<3xf32>) {
  %r:2 = "tfl.unpack"(%a) {axis = 0 : i32, num = 2 : i32}
      : (tensor<2x3xf32>) -> (tensor<3xf32>, tensor<3xf32>)
  return %r#0, %r#1 : tensor<3xf32>, tensor<3xf32>
}
