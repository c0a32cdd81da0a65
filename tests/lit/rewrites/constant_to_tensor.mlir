// RUN: tac-opt %s -tac-rewrite=rewrites=constant_to_tensor | %without_constants | FileCheck %s

// CHECK-LABEL: @product(
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.tile
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.reshape
// CHECK-NEXT: tfl.batch_matmul
// CHECK-NEXT: return
func.func @product(%x: tensor<2x3x2xf32>) -> tensor<2x3x3xf32> {
  %c1 = arith.constant dense<[[[-0.75, -1.0, -1.25], [-2.25, 1.75, -2.0]], [[-2.0, -2.25, 1.75], [-2.25, 1.25, -1.75]]]> : tensor<2x2x3xf32>
  %r = "tfl.batch_matmul"(%x, %c1) : (tensor<2x3x2xf32>, tensor<2x2x3xf32>) -> tensor<2x3x3xf32>
  return %r : tensor<2x3x3xf32>
}

// CHECK-LABEL: @condition(
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.tile
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.greater
// CHECK-NEXT: tfl.select_v2
// CHECK-NEXT: return
func.func @condition(%x: tensor<1x1x2x3xf32>, %y: tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32> {
  %c1 = arith.constant dense<[[[[true, false, true], [true, false, false]]]]> : tensor<1x1x2x3xi1>
  %r = "tfl.select_v2"(%c1, %x, %y)
      : (tensor<1x1x2x3xi1>, tensor<1x1x2x3xf32>, tensor<1x1x2x3xf32>) -> tensor<1x1x2x3xf32>
  return %r : tensor<1x1x2x3xf32>
}

// CHECK-LABEL: @quantized(
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.quantize
// CHECK-NEXT: tfl.concatenation
// CHECK-NEXT: tfl.slice
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @quantized(%x: tensor<1x1x1x4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<1x1x1x4x!quant.uniform<i8:f32, 0.05:3>> {
  %c1 = "tfl.pseudo_qconst"() {qtype = tensor<1x1x1x4x!quant.uniform<i8:f32, 0.1:-2>>, value = dense<[[[[1, 2, 4, -6]]]]> : tensor<1x1x1x4xi8>} : () -> tensor<1x1x1x4x!quant.uniform<i8:f32, 0.1:-2>>
  %r = "tfl.add"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<1x1x1x4x!quant.uniform<i8:f32, 0.05:3>>, tensor<1x1x1x4x!quant.uniform<i8:f32, 0.1:-2>>) -> tensor<1x1x1x4x!quant.uniform<i8:f32, 0.05:3>>
  return %r : tensor<1x1x1x4x!quant.uniform<i8:f32, 0.05:3>>
}
