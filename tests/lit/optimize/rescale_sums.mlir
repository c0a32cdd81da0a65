// RUN: tac-opt %s -tac-optimize=rescale-sums | %without_constants | FileCheck %s

// CHECK-LABEL: @variance(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.mean
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.squared_difference
// CHECK-NEXT: tfl.mean
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.rsqrt
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @variance(%x: tensor<1x1x2x8xf32>) -> tensor<1x1x2x1xf32> {
  %c1 = arith.constant dense<900.0> : tensor<f32>
  %a = "tfl.mul"(%x, %c1) {fused_activation_function = "NONE"}
      : (tensor<1x1x2x8xf32>, tensor<f32>) -> tensor<1x1x2x8xf32>
  %c2 = arith.constant dense<[3]> : tensor<1xi32>
  %m = "tfl.mean"(%a, %c2) {keep_dims = true}
      : (tensor<1x1x2x8xf32>, tensor<1xi32>) -> tensor<1x1x2x1xf32>
  %d = "tfl.squared_difference"(%a, %m)
      : (tensor<1x1x2x8xf32>, tensor<1x1x2x1xf32>) -> tensor<1x1x2x8xf32>
  %c3 = arith.constant dense<[3]> : tensor<1xi32>
  %v = "tfl.mean"(%d, %c3) {keep_dims = true}
      : (tensor<1x1x2x8xf32>, tensor<1xi32>) -> tensor<1x1x2x1xf32>
  %c4 = arith.constant dense<0.001> : tensor<f32>
  %e = "tfl.add"(%v, %c4) {fused_activation_function = "NONE"}
      : (tensor<1x1x2x1xf32>, tensor<f32>) -> tensor<1x1x2x1xf32>
  %r = "tfl.rsqrt"(%e) : (tensor<1x1x2x1xf32>) -> tensor<1x1x2x1xf32>
  return %r : tensor<1x1x2x1xf32>
}

// CHECK-LABEL: @average(
// CHECK-NEXT: tfl.abs
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.sum
// CHECK-NEXT: tfl.div
// CHECK-NEXT: return
func.func @average(%x: tensor<1x64x64x1xf32>) -> tensor<1x1x1x1xf32> {
  %a = "tfl.abs"(%x) : (tensor<1x64x64x1xf32>) -> tensor<1x64x64x1xf32>
  %c1 = arith.constant dense<20.0> : tensor<f32>
  %b = "tfl.add"(%a, %c1) {fused_activation_function = "NONE"}
      : (tensor<1x64x64x1xf32>, tensor<f32>) -> tensor<1x64x64x1xf32>
  %c2 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %s = "tfl.sum"(%b, %c2) {keep_dims = true}
      : (tensor<1x64x64x1xf32>, tensor<2xi32>) -> tensor<1x1x1x1xf32>
  %c3 = arith.constant dense<4096.0> : tensor<f32>
  %r = "tfl.div"(%s, %c3) {fused_activation_function = "NONE"}
      : (tensor<1x1x1x1xf32>, tensor<f32>) -> tensor<1x1x1x1xf32>
  return %r : tensor<1x1x1x1xf32>
}
