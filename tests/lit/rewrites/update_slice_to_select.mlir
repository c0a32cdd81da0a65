// RUN: tac-opt %s -tac-rewrite=rewrites=update_slice_to_select | %without_constants | FileCheck %s

// CHECK-LABEL: @inside(
// CHECK-NOT: tfl.dynamic_update_slice
// CHECK: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.select_v2
// CHECK-NEXT: return
func.func @inside(%cache: tensor<2x3x5xf32>, %new: tensor<2x3x2xf32>) -> tensor<2x3x5xf32> {
  %starts = arith.constant dense<[1, 0, 2]> : tensor<3xi32>
  %r = "tfl.dynamic_update_slice"(%cache, %new, %starts)
      : (tensor<2x3x5xf32>, tensor<2x3x2xf32>, tensor<3xi32>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

// CHECK-LABEL: @before_the_first(
// CHECK-NOT: tfl.dynamic_update_slice
// CHECK: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.select_v2
// CHECK-NEXT: return
func.func @before_the_first(%cache: tensor<2x3x5xf32>, %new: tensor<2x3x2xf32>) -> tensor<2x3x5xf32> {
  %starts = arith.constant dense<[1, 0, -4]> : tensor<3xi32>
  %r = "tfl.dynamic_update_slice"(%cache, %new, %starts)
      : (tensor<2x3x5xf32>, tensor<2x3x2xf32>, tensor<3xi32>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

// CHECK-LABEL: @past_the_last(
// CHECK-NOT: tfl.dynamic_update_slice
// CHECK: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.select_v2
// CHECK-NEXT: return
func.func @past_the_last(%cache: tensor<2x3x5xf32>, %new: tensor<2x2x5xf32>) -> tensor<2x3x5xf32> {
  %starts = arith.constant dense<[1, 9, 0]> : tensor<3xi32>
  %r = "tfl.dynamic_update_slice"(%cache, %new, %starts)
      : (tensor<2x3x5xf32>, tensor<2x2x5xf32>, tensor<3xi32>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

// CHECK-LABEL: @two_axes(
// CHECK-NEXT: tfl.dynamic_update_slice
func.func @two_axes(%cache: tensor<4x5xf32>, %new: tensor<2x2xf32>) -> tensor<4x5xf32> {
  %starts = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = "tfl.dynamic_update_slice"(%cache, %new, %starts)
      : (tensor<4x5xf32>, tensor<2x2xf32>, tensor<2xi32>) -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}
