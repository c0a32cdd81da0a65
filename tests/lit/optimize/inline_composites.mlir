// Only the composites of a .tflite file are inlined, so the module goes through one.
// RUN: tacctl convert %s -o %t.tflite
// RUN: tacctl convert %t.tflite -o - | tac-opt -tac-optimize=profile=%S/../chip.textproto | FileCheck %s

// The GPU runs the body of the first composite, and no op of the second.
// CHECK-LABEL: @main(
// CHECK-NEXT: tfl.tanh
// CHECK-NEXT: stablehlo.composite{{.*}}"my.round"
// CHECK-NEXT: return
func.func @main(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %a = stablehlo.composite "my.smooth" %x {decomposition = @smooth} : (tensor<1x8xf32>) -> tensor<1x8xf32>
  %r = stablehlo.composite "my.round" %a {decomposition = @round} : (tensor<1x8xf32>) -> tensor<1x8xf32>
  return %r : tensor<1x8xf32>
}

func.func private @smooth(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %r = "tfl.tanh"(%x) : (tensor<1x8xf32>) -> tensor<1x8xf32>
  return %r : tensor<1x8xf32>
}

func.func private @round(%x: tensor<1x8xf32>) -> tensor<1x8xf32> {
  %r = "tfl.round"(%x) : (tensor<1x8xf32>) -> tensor<1x8xf32>
  return %r : tensor<1x8xf32>
}
