// RUN: tac-opt %s -tac-rewrite=rewrites=split_to_slices | FileCheck %s

// CHECK-LABEL: @even(
// CHECK: dense<[0, 3]>
// CHECK: tfl.slice{{.*}} tensor<2x3xf32>{{$}}
// CHECK: tfl.slice{{.*}} tensor<2x3xf32>{{$}}
func.func @even(%b: tensor<2x6xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>) {
  %a = arith.constant dense<1> : tensor<i32>
  %r:2 = "tfl.split"(%a, %b) {num_splits = 2 : i32}
      : (tensor<i32>, tensor<2x6xf32>) -> (tensor<2x3xf32>, tensor<2x3xf32>)
  return %r#0, %r#1 : tensor<2x3xf32>, tensor<2x3xf32>
}

// CHECK-LABEL: @by_sizes(
// CHECK: dense<[0, 2]>
// CHECK: tfl.slice{{.*}} tensor<2x2xf32>{{$}}
// CHECK: tfl.slice{{.*}} tensor<2x4xf32>{{$}}
func.func @by_sizes(%a: tensor<2x6xf32>) -> (tensor<2x2xf32>, tensor<2x4xf32>) {
  %b = arith.constant dense<[2, 4]> : tensor<2xi32>
  %c = arith.constant dense<1> : tensor<i32>
  %r:2 = "tfl.split_v"(%a, %b, %c) {num_splits = 2 : i32}
      : (tensor<2x6xf32>, tensor<2xi32>, tensor<i32>) -> (tensor<2x2xf32>, tensor<2x4xf32>)
  return %r#0, %r#1 : tensor<2x2xf32>, tensor<2x4xf32>
}
