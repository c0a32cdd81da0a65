// RUN: tac-opt %s -tac-optimize=profile=%S/../chip.textproto | FileCheck %s

// In its place, the round would cut the stock delegate's partition in two.
// CHECK-LABEL: @main(
// CHECK-NEXT: tfl.round
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: tfl.add
// CHECK-NEXT: return
func.func @main(%x: tensor<1x8xf32>, %y: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %a = "tfl.tanh"(%x) : (tensor<1x8xf32>) -> tensor<1x8xf32>
  %b = "tfl.round"(%y) : (tensor<1x8xf32>) -> tensor<1x8xf32>
  %r = "tfl.add"(%a, %b) {fused_activation_function = "NONE"}
      : (tensor<1x8xf32>, tensor<1x8xf32>) -> tensor<1x8xf32>
  return %r : tensor<1x8xf32>
}
