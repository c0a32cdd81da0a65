// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @arithmetic(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @arithmetic(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %c1 = arith.constant dense<[[1.5, 2.25, -2.25], [-0.25, 1.5, -2.0]]> : tensor<2x3xf32>
  %c2 = arith.constant dense<[1.25, -0.5, 0.75]> : tensor<3xf32>
  %a = "tfl.mul"(%c1, %c2) {fused_activation_function = "RELU"}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  %c3 = arith.constant dense<1.0> : tensor<f32>
  %b = "tfl.add"(%a, %c3) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<f32>) -> tensor<2x3xf32>
  %c = "tfl.rsqrt"(%b) : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %c4 = arith.constant dense<[0]> : tensor<1xi32>
  %d = "tfl.sum"(%c, %c4) : (tensor<2x3xf32>, tensor<1xi32>) -> tensor<3xf32>
  %r = "tfl.add"(%x, %d) {fused_activation_function = "NONE"}
      : (tensor<2x3xf32>, tensor<3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @movement(
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: return
func.func @movement(%x: tensor<3x4xf32>) -> tensor<3x4xf32> {
  %c1 = arith.constant dense<[[1.75, -0.5, 2.0], [2.0, -1.75, -0.5]]> : tensor<2x3xf32>
  %c2 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %a = "tfl.transpose"(%c1, %c2) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<3x2xf32>
  %c3 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %b = "tfl.tile"(%a, %c3) : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<3x4xf32>
  %c4 = arith.constant dense<[2, 0]> : tensor<2xi32>
  %c5 = arith.constant dense<[0, 4]> : tensor<2xi32>
  %c6 = arith.constant dense<[-1, 1]> : tensor<2xi32>
  %c = "tfl.strided_slice"(%b, %c4, %c5, %c6)
      : (tensor<3x4xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<2x4xf32>
  %c7 = arith.constant dense<[1]> : tensor<1xi32>
  %d = "tfl.gather"(%b, %c7) {axis = 0 : i32}
      : (tensor<3x4xf32>, tensor<1xi32>) -> tensor<1x4xf32>
  %e = "tfl.concatenation"(%c, %d) {fused_activation_function = "NONE", axis = 0 : i32}
      : (tensor<2x4xf32>, tensor<1x4xf32>) -> tensor<3x4xf32>
  %r = "tfl.mul"(%x, %e) {fused_activation_function = "NONE"}
      : (tensor<3x4xf32>, tensor<3x4xf32>) -> tensor<3x4xf32>
  return %r : tensor<3x4xf32>
}

// CHECK-LABEL: @parts(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @parts(%x: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %c1 = arith.constant dense<[[-2.25, 2.0], [0.5, 1.75]]> : tensor<2x2xf32>
  %a, %b = "tfl.unpack"(%c1) {axis = 1 : i32, num = 2 : i32}
      : (tensor<2x2xf32>) -> (tensor<2xf32>, tensor<2xf32>)
  %c = "tfl.pack"(%b, %a) {axis = 0 : i32, values_count = 2 : i32}
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<2x2xf32>
  %c2 = arith.constant dense<1> : tensor<i32>
  %d, %e = "tfl.split"(%c2, %c) {num_splits = 2 : i32}
      : (tensor<i32>, tensor<2x2xf32>) -> (tensor<2x1xf32>, tensor<2x1xf32>)
  %f = "tfl.sub"(%d, %e) {fused_activation_function = "NONE"}
      : (tensor<2x1xf32>, tensor<2x1xf32>) -> tensor<2x1xf32>
  %r = "tfl.add"(%x, %f) {fused_activation_function = "NONE"}
      : (tensor<2x2xf32>, tensor<2x1xf32>) -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @mask(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @mask(%x: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %c1 = arith.constant dense<0> : tensor<i32>
  %c2 = arith.constant dense<3> : tensor<i32>
  %c3 = arith.constant dense<1> : tensor<i32>
  %a = "tfl.range"(%c1, %c2, %c3) : (tensor<i32>, tensor<i32>, tensor<i32>) -> tensor<3xi32>
  %c4 = arith.constant dense<[3, 1]> : tensor<2xi32>
  %b = "tfl.reshape"(%a, %c4) : (tensor<3xi32>, tensor<2xi32>) -> tensor<3x1xi32>
  %c = "tfl.less_equal"(%a, %b) : (tensor<3xi32>, tensor<3x1xi32>) -> tensor<3x3xi1>
  %c5 = arith.constant dense<0.0> : tensor<f32>
  %c6 = arith.constant dense<-9.0> : tensor<f32>
  %d = "tfl.select_v2"(%c, %c5, %c6)
      : (tensor<3x3xi1>, tensor<f32>, tensor<f32>) -> tensor<3x3xf32>
  %r = "tfl.add"(%x, %d) {fused_activation_function = "NONE"}
      : (tensor<3x3xf32>, tensor<3x3xf32>) -> tensor<3x3xf32>
  return %r : tensor<3x3xf32>
}

// CHECK-LABEL: @quantized_mask(
// CHECK-NEXT: tfl.add
// CHECK-NEXT: return
func.func @quantized_mask(%x: tensor<2x!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i8:f32, 0.5>> {
  %c = arith.constant dense<[true, false]> : tensor<2xi1>
  %a = "tfl.pseudo_qconst"() {qtype = tensor<!quant.uniform<i8:f32, 0.1>>, value = dense<7> : tensor<i8>} : () -> tensor<!quant.uniform<i8:f32, 0.1>>
  %b = "tfl.pseudo_qconst"() {qtype = tensor<!quant.uniform<i8:f32, 0.5>>, value = dense<-9> : tensor<i8>} : () -> tensor<!quant.uniform<i8:f32, 0.5>>
  %m = "tfl.select_v2"(%c, %a, %b)
      : (tensor<2xi1>, tensor<!quant.uniform<i8:f32, 0.1>>, tensor<!quant.uniform<i8:f32, 0.5>>) -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  %r = tfl.add %x, %m {fused_activation_function = "NONE"} : tensor<2x!quant.uniform<i8:f32, 0.5>>
  return %r : tensor<2x!quant.uniform<i8:f32, 0.5>>
}

// CHECK-LABEL: @integers(
// CHECK-NEXT: tfl.add{{[(" ]}}
// CHECK-NEXT: return
func.func @integers(%x: tensor<4xi32>) -> tensor<4xi32> {
  %c1 = arith.constant dense<[7, -7, 7, -7]> : tensor<4xi32>
  %c2 = arith.constant dense<[2, 2, -2, -2]> : tensor<4xi32>
  %a = "tfl.floor_mod"(%c1, %c2) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %c3 = arith.constant dense<[7, -7, 7, -7]> : tensor<4xi32>
  %c4 = arith.constant dense<[2, 2, -2, -2]> : tensor<4xi32>
  %b = "tfl.div"(%c3, %c4) {fused_activation_function = "NONE"}
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %c5 = arith.constant dense<[7, -7, 7, -7]> : tensor<4xi32>
  %c6 = arith.constant dense<[2, 2, -2, -2]> : tensor<4xi32>
  %c = "tfl.floor_div"(%c5, %c6) : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %d = "tfl.mul"(%a, %b) {fused_activation_function = "NONE"}
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %e = "tfl.add"(%d, %c) {fused_activation_function = "NONE"}
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %r = "tfl.add"(%x, %e) {fused_activation_function = "NONE"}
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %r : tensor<4xi32>
}

// 16 MiB is over the limit on growth.
// CHECK-LABEL: @too_large(
// CHECK-NEXT: tfl.fill
// CHECK-NEXT: tfl.mul
// CHECK-NEXT: tfl.reduce_max
// CHECK-NEXT: return
func.func @too_large(%x: tensor<f32>) -> tensor<f32> {
  %c1 = arith.constant dense<[2048, 2048]> : tensor<2xi32>
  %c2 = arith.constant dense<2.0> : tensor<f32>
  %a = "tfl.fill"(%c1, %c2) : (tensor<2xi32>, tensor<f32>) -> tensor<2048x2048xf32>
  %b = "tfl.mul"(%a, %x) {fused_activation_function = "NONE"}
      : (tensor<2048x2048xf32>, tensor<f32>) -> tensor<2048x2048xf32>
  %c3 = arith.constant dense<[0, 1]> : tensor<2xi32>
  %r = "tfl.reduce_max"(%b, %c3) : (tensor<2048x2048xf32>, tensor<2xi32>) -> tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: @packed(
// CHECK-NEXT: tfl.dequantize{{.*}}2x3xf16
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: return
func.func @packed(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %c1 = arith.constant dense<[[0.75, 1.25], [1.75, 1.0], [1.5, 1.75]]> : tensor<3x2xf16>
  %w = "tfl.dequantize"(%c1) : (tensor<3x2xf16>) -> tensor<3x2xf32>
  %c2 = arith.constant dense<[1, 0]> : tensor<2xi32>
  %t = "tfl.transpose"(%w, %c2) : (tensor<3x2xf32>, tensor<2xi32>) -> tensor<2x3xf32>
  %c3 = "tfl.no_value"() {value} : () -> none
  %r = "tfl.fully_connected"(%x, %t, %c3) {fused_activation_function = "NONE"}
      : (tensor<1x3xf32>, tensor<2x3xf32>, none) -> tensor<1x2xf32>
  return %r : tensor<1x2xf32>
}
