// RUN: tac-opt %s -tac-rewrite=rewrites=update_slice_to_select | %without_constants | FileCheck %s

// CHECK-LABEL: @last_axis(
// CHECK-NOT: tfl.dynamic_update_slice
// CHECK: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.select_v2
// CHECK-NEXT: return
func.func @last_axis(%cache: tensor<2x3x5xf32>, %new: tensor<2x3x2xf32>, %starts: tensor<3xi32>)
    -> tensor<2x3x5xf32> {
  %r = "tfl.dynamic_update_slice"(%cache, %new, %starts)
      : (tensor<2x3x5xf32>, tensor<2x3x2xf32>, tensor<3xi32>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

// CHECK-LABEL: @middle_axis(
// CHECK-NOT: tfl.dynamic_update_slice
// CHECK: tfl.gather{{[(" ]}}
// CHECK-NEXT: tfl.select_v2
// CHECK-NEXT: return
func.func @middle_axis(%cache: tensor<2x3x5xf32>, %new: tensor<2x2x5xf32>, %starts: tensor<3xi32>)
    -> tensor<2x3x5xf32> {
  %r = "tfl.dynamic_update_slice"(%cache, %new, %starts)
      : (tensor<2x3x5xf32>, tensor<2x2x5xf32>, tensor<3xi32>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

// CHECK-LABEL: @two_axes(
// CHECK-NEXT: tfl.dynamic_update_slice
func.func @two_axes(%cache: tensor<4x5xf32>, %new: tensor<2x2xf32>, %starts: tensor<2xi32>)
    -> tensor<4x5xf32> {
  %r = "tfl.dynamic_update_slice"(%cache, %new, %starts)
      : (tensor<4x5xf32>, tensor<2x2xf32>, tensor<2xi32>) -> tensor<4x5xf32>
  return %r : tensor<4x5xf32>
}
