// RUN: tac-opt %s -tac-rewrite=rewrites=decompose | %without_constants | FileCheck %s

// CHECK-LABEL: @prelu(
// CHECK-NEXT: tfl.minimum
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.relu{{[(" ]}}
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @prelu(%x: tensor<2x3xf32>, %a: tensor<3xf32>) -> tensor<2x3xf32> {
  %r = "tfl.prelu"(%x, %a) : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @log_softmax(
// CHECK-NEXT: tfl.reduce_max
// CHECK-NEXT: tfl.sub
// CHECK-NEXT: tfl.exp
// CHECK-NEXT: tfl.sum
// CHECK-NEXT: tfl.log
// CHECK-NEXT: tfl.sub
// CHECK-NEXT: return
func.func @log_softmax(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = "tfl.log_softmax"(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @norm(
// CHECK-NEXT: tfl.square
// CHECK-NEXT: tfl.sum
// CHECK-NEXT: tfl.sqrt
// CHECK-NEXT: tfl.maximum
// CHECK-NEXT: tfl.div
// CHECK-NEXT: return
func.func @norm(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = "tfl.l2_normalization"(%x) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @beta(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.softmax
// CHECK-NEXT: return
func.func @beta(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = "tfl.softmax"(%x) {beta = 0.5 : f32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @sum(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @sum(%x: tensor<3xf32>, %y: tensor<3xf32>, %z: tensor<3xf32>) -> tensor<3xf32> {
  %r = "tfl.add_n"(%x, %y, %z) : (tensor<3xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}
