// RUN: tac-opt %s -tac-rewrite=rewrites=scalars_to_vectors | %without_constants | FileCheck %s

// CHECK-LABEL: @operand(
// CHECK-NEXT: tfl.expand_dims
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @operand(%x: tensor<2x3xf32>, %y: tensor<f32>) -> tensor<2x3xf32> {
  %r = "tfl.add"(%x, %y) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @result(
// CHECK-NEXT: tfl.expand_dims
// CHECK-NEXT: tfl.logistic
// CHECK-NEXT: tfl.squeeze
// CHECK-NEXT: return
func.func @result(%x: tensor<f32>) -> tensor<f32> {
  %r = "tfl.logistic"(%x) : (tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: @reduction(
// CHECK-NEXT: tfl.mean
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.squeeze
// CHECK-NEXT: return
func.func @reduction(%x: tensor<2x3xf32>) -> tensor<f32> {
  %c1 = arith.constant dense<[0, 1]> : tensor<2xi32>
  %r = "tfl.mean"(%x, %c1) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: @packed(
// CHECK-NEXT: tfl.expand_dims
// CHECK-NEXT: tfl.expand_dims
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: return
func.func @packed(%x: tensor<f32>, %y: tensor<f32>) -> tensor<2xf32> {
  %r = "tfl.pack"(%x, %y) {axis = 0 : i32, values_count = 2 : i32}
      : (tensor<f32>, tensor<f32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
