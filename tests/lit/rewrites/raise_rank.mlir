// RUN: tac-opt %s -tac-rewrite=rewrites=raise_rank | %without_constants | FileCheck %s

// CHECK-LABEL: @prelu(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.tile
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.prelu{{.*}}1x1x1x2x3x
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @prelu(%x: tensor<2x3x!quant.uniform<i8:f32, 0.05:3>>, %a: tensor<1x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<2x3x!quant.uniform<i8:f32, 0.1:-2>> {
  %r = "tfl.prelu"(%x, %a)
      : (tensor<2x3x!quant.uniform<i8:f32, 0.05:3>>, tensor<1x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<2x3x!quant.uniform<i8:f32, 0.1:-2>>
  return %r : tensor<2x3x!quant.uniform<i8:f32, 0.1:-2>>
}

// CHECK-LABEL: @dense(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.fully_connected{{.*}}1x1x1x2x2x
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @dense(%x: tensor<2x3xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[-0.5, 0.5, -0.25], [0.25, 0.5, 0.5]]> : tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %r = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<2x3xf32>, none) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @rows(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.gather{{.*}}2x1x1x1x3x
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @rows(%x: tensor<2x60xf32>, %i: tensor<3xi32>) -> tensor<2x3xf32> {
  %r = "tfl.gather"(%x, %i) {axis = 1 : i32}
      : (tensor<2x60xf32>, tensor<3xi32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @product(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.batch_matmul
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: return
func.func @product(%x: tensor<2x3xf32>, %y: tensor<3x2xf32>) -> tensor<2x2xf32> {
  %r = "tfl.batch_matmul"(%x, %y) : (tensor<2x3xf32>, tensor<3x2xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}
