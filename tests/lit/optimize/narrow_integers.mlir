// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @position(
// CHECK-NEXT: tfl.arg_max{{.*}}-> tensor<2xi32>
// CHECK-NEXT: tfl.add{{.*}}tensor<2xi32>
// CHECK-NEXT: tfl.gather{{[(" ]}}
// CHECK-NEXT: return
func.func @position(%x: tensor<2x5xf32>, %t: tensor<9x2xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<1> : tensor<i32>
  %a = "tfl.arg_max"(%x, %c1) {output_type = i64}
      : (tensor<2x5xf32>, tensor<i32>) -> tensor<2xi64>
  %c2 = arith.constant dense<3> : tensor<i64>
  %b = "tfl.add"(%a, %c2) {fused_activation_function = "NONE"}
      : (tensor<2xi64>, tensor<i64>) -> tensor<2xi64>
  %r = "tfl.gather"(%t, %b) {axis = 0 : i32} : (tensor<9x2xf32>, tensor<2xi64>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @may_overflow(
// CHECK-NEXT: tfl.cast
// CHECK-NEXT: tfl.mul{{.*}}tensor<2xi64>
// CHECK-NEXT: tfl.cast
// CHECK-NEXT: return
func.func @may_overflow(%x: tensor<2xi32>) -> tensor<2xf32> {
  %a = "tfl.cast"(%x) : (tensor<2xi32>) -> tensor<2xi64>
  %c1 = arith.constant dense<2000000000> : tensor<i64>
  %b = "tfl.mul"(%a, %c1) {fused_activation_function = "NONE"}
      : (tensor<2xi64>, tensor<i64>) -> tensor<2xi64>
  %r = "tfl.cast"(%b) : (tensor<2xi64>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
