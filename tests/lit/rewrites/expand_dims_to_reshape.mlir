// RUN: tac-opt %s -tac-rewrite=rewrites=expand_dims_to_reshape | FileCheck %s

// CHECK-LABEL: @dynamic_batch(
// CHECK: dense<[-1, 1, 4]>
// CHECK: tfl.reshape{{.*}} tensor<?x1x4xf32>{{$}}
func.func @dynamic_batch(%a: tensor<?x4xf32>) -> tensor<?x1x4xf32> {
  %b = arith.constant dense<1> : tensor<i32>
  %r = "tfl.expand_dims"(%a, %b) : (tensor<?x4xf32>, tensor<i32>) -> tensor<?x1x4xf32>
  return %r : tensor<?x1x4xf32>
}

// CHECK-LABEL: @run_time_axis(
// CHECK: tfl.expand_dims
// CHECK-NEXT: return
func.func @run_time_axis(%a: tensor<4xf32>, %b: tensor<i32>) -> tensor<1x4xf32> {
  %r = "tfl.expand_dims"(%a, %b) : (tensor<4xf32>, tensor<i32>) -> tensor<1x4xf32>
  return %r : tensor<1x4xf32>
}
