// RUN: tac-opt %s -tac-rewrite=rewrites=mean_to_average_pool | FileCheck %s

// CHECK-LABEL: @spatial(
// CHECK: tfl.average_pool_2d{{.*}}filter_height = 4 : i32, filter_width = 6
// CHECK: tfl.reshape{{.*}} tensor<1x2xf32>{{$}}
func.func @spatial(%a: tensor<1x4x6x2xf32>) -> tensor<1x2xf32> {
  %b = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = "tfl.mean"(%a, %b) : (tensor<1x4x6x2xf32>, tensor<2xi32>) -> tensor<1x2xf32>
  return %r : tensor<1x2xf32>
}

// CHECK-LABEL: @channels(
// CHECK: tfl.mean
// CHECK-NEXT: return
func.func @channels(%a: tensor<1x4x6x2xf32>) -> tensor<1x4x6xf32> {
  %b = arith.constant dense<[3]> : tensor<1xi32>
  %r = "tfl.mean"(%a, %b) : (tensor<1x4x6x2xf32>, tensor<1xi32>) -> tensor<1x4x6xf32>
  return %r : tensor<1x4x6xf32>
}
