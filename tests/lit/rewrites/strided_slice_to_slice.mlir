// RUN: tac-opt %s -tac-rewrite=rewrites=strided_slice_to_slice | FileCheck %s

// CHECK-LABEL: @shrinks(
// CHECK: dense<[1, 2]>
// CHECK: dense<[1, 3]>
// CHECK: tfl.slice{{.*}} tensor<1x3xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<3xf32>{{$}}
func.func @shrinks(%a: tensor<4x6xf32>) -> tensor<3xf32> {
  %b = arith.constant dense<[1, 2]> : tensor<2xi32>
  %c = arith.constant dense<[2, 5]> : tensor<2xi32>
  %d = arith.constant dense<[1, 1]> : tensor<2xi32>
  %r = "tfl.strided_slice"(%a, %b, %c, %d) {shrink_axis_mask = 1 : i32}
      : (tensor<4x6xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// A slice cannot skip elements.
// CHECK-LABEL: @has_stride(
// CHECK: tfl.strided_slice
// CHECK-NEXT: return
func.func @has_stride(%a: tensor<6xf32>) -> tensor<3xf32> {
  %b = arith.constant dense<[0]> : tensor<1xi32>
  %c = arith.constant dense<[6]> : tensor<1xi32>
  %d = arith.constant dense<[2]> : tensor<1xi32>
  %r = "tfl.strided_slice"(%a, %b, %c, %d)
      : (tensor<6xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
