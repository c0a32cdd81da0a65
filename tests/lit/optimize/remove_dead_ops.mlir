// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @unused(
// CHECK-NEXT: tfl.abs
// CHECK-NEXT: return
func.func @unused(%x: tensor<4xf32>) -> tensor<4xf32> {
  %a = "tfl.tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %b = "tfl.exp"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %r = "tfl.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
