// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @known(
// CHECK-NEXT: tfl.reshape{{.*}}-> tensor<2x2x3xf32>
// CHECK-NEXT: tfl.softmax{{.*}}-> tensor<2x2x3xf32>
// CHECK-NEXT: tfl.sum
// CHECK-NEXT: return
func.func @known(%x: tensor<2x6xf32>) -> tensor<2x3xf32> {
  %s = "tfl.shape"(%x) {out_type = i32} : (tensor<2x6xf32>) -> tensor<2xi32>
  %c1 = arith.constant dense<[0]> : tensor<1xi32>
  %c2 = arith.constant dense<[1]> : tensor<1xi32>
  %c3 = arith.constant dense<[1]> : tensor<1xi32>
  %n = "tfl.strided_slice"(%s, %c1, %c2, %c3) {shrink_axis_mask = 1 : i32}
      : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %c4 = arith.constant dense<2> : tensor<i32>
  %c5 = arith.constant dense<3> : tensor<i32>
  %p = "tfl.pack"(%n, %c4, %c5) {axis = 0 : i32, values_count = 3 : i32}
      : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
  %a = "tfl.reshape"(%x, %p) : (tensor<2x6xf32>, tensor<3xi32>) -> tensor<?x2x3xf32>
  %b = "tfl.softmax"(%a) {beta = 1.0 : f32} : (tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  %c6 = arith.constant dense<[0]> : tensor<1xi32>
  %r = "tfl.sum"(%b, %c6) : (tensor<?x2x3xf32>, tensor<1xi32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @any_batch(
// CHECK-NEXT: tfl.reshape{{.*}}-> tensor<?x2x3xf32>
// CHECK-NEXT: tfl.softmax
// CHECK-NEXT: return
func.func @any_batch(%x: tensor<?x6xf32>) -> tensor<?x2x3xf32> {
  %s = "tfl.shape"(%x) {out_type = i32} : (tensor<?x6xf32>) -> tensor<2xi32>
  %c1 = arith.constant dense<[0]> : tensor<1xi32>
  %c2 = arith.constant dense<[1]> : tensor<1xi32>
  %c3 = arith.constant dense<[1]> : tensor<1xi32>
  %n = "tfl.strided_slice"(%s, %c1, %c2, %c3) {shrink_axis_mask = 1 : i32}
      : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %c4 = arith.constant dense<[1]> : tensor<1xi32>
  %c5 = arith.constant dense<[2]> : tensor<1xi32>
  %c6 = arith.constant dense<[1]> : tensor<1xi32>
  %w = "tfl.strided_slice"(%s, %c4, %c5, %c6) {shrink_axis_mask = 1 : i32}
      : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<i32>
  %c7 = arith.constant dense<2> : tensor<i32>
  %h = "tfl.div"(%w, %c7) {fused_activation_function = "NONE"}
      : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %c8 = arith.constant dense<2> : tensor<i32>
  %p = "tfl.pack"(%n, %c8, %h) {axis = 0 : i32, values_count = 3 : i32}
      : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
  %a = "tfl.reshape"(%x, %p) : (tensor<?x6xf32>, tensor<3xi32>) -> tensor<?x2x3xf32>
  %r = "tfl.softmax"(%a) {beta = 1.0 : f32} : (tensor<?x2x3xf32>) -> tensor<?x2x3xf32>
  return %r : tensor<?x2x3xf32>
}
