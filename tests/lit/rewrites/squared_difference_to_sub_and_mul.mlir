// RUN: tac-opt %s -tac-rewrite=rewrites=squared_difference_to_sub_and_mul | FileCheck %s

// CHECK-LABEL: @float(
// CHECK: %[[D:[0-9]+]] = tfl.sub
// CHECK: tfl.mul %[[D]], %[[D]]
func.func @float(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %r = "tfl.squared_difference"(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @integer(
// CHECK: tfl.squared_difference
// CHECK-NEXT: return
func.func @integer(%a: tensor<2xi32>, %b: tensor<2xi32>) -> tensor<2xi32> {
  %r = "tfl.squared_difference"(%a, %b) : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
  return %r : tensor<2xi32>
}
