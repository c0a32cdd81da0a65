// RUN: tac-opt %s -tac-rewrite=rewrites=squeeze_to_reshape | FileCheck %s

// CHECK-LABEL: @static(
// CHECK: tfl.reshape{{.*}} tensor<4xf32>{{$}}
func.func @static(%a: tensor<1x4x1xf32>) -> tensor<4xf32> {
  %r = "tfl.squeeze"(%a) : (tensor<1x4x1xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// Whether the first axis goes depends on its size at run time.
// CHECK-LABEL: @unknown_axes(
// CHECK: tfl.squeeze
// CHECK-NEXT: return
func.func @unknown_axes(%a: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %r = "tfl.squeeze"(%a) : (tensor<?x4xf32>) -> tensor<?x4xf32>
  return %r : tensor<?x4xf32>
}
