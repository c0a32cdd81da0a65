// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @widened(
// CHECK-NEXT: tfl.cast
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: return
func.func @widened(%x: tensor<4xi32>) -> tensor<4xf32> {
  %a = "tfl.cast"(%x) : (tensor<4xi32>) -> tensor<4xi64>
  %b = "tfl.cast"(%a) : (tensor<4xi64>) -> tensor<4xf32>
  %r = "tfl.tanh"(%b) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @lossy(
// CHECK-NEXT: tfl.cast
// CHECK-NEXT: tfl.cast
// CHECK-NEXT: return
func.func @lossy(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tfl.cast"(%x) : (tensor<4xf32>) -> tensor<4xi32>
  %r = "tfl.cast"(%a) : (tensor<4xi32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @there_and_back(
// CHECK-NEXT: tfl.relu{{[(" ]}}
// CHECK-NEXT: return
func.func @there_and_back(%x: tensor<4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<4x!quant.uniform<i8:f32, 0.05:3>> {
  %a = "tfl.dequantize"(%x) : (tensor<4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<4xf32>
  %b = "tfl.quantize"(%a) {qtype = tensor<4x!quant.uniform<i8:f32, 0.05:3>>}
      : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.05:3>>
  %r = "tfl.relu"(%b)
      : (tensor<4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<4x!quant.uniform<i8:f32, 0.05:3>>
  return %r : tensor<4x!quant.uniform<i8:f32, 0.05:3>>
}

// CHECK-LABEL: @rounded(
// CHECK-NEXT: tfl.quantize
// CHECK-NEXT: tfl.dequantize
// CHECK-NEXT: return
func.func @rounded(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tfl.quantize"(%x) {qtype = tensor<4x!quant.uniform<i8:f32, 0.05:3>>}
      : (tensor<4xf32>) -> tensor<4x!quant.uniform<i8:f32, 0.05:3>>
  %r = "tfl.dequantize"(%a) : (tensor<4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
