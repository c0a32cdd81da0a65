// RUN: tac-opt %s -tac-rewrite=rewrites=widen_int4_weights | %without_constants | FileCheck %s

// CHECK-LABEL: @dense(
// CHECK-NEXT: tfl.fully_connected{{.*}}2x4x!quant.uniform<i8
// CHECK-NEXT: return
func.func @dense(%x: tensor<1x4x!quant.uniform<i8:f32, 0.05:3>>) -> tensor<1x2x!quant.uniform<i8:f32, 0.1:-2>> {
  %c1 = "tfl.pseudo_qconst"() {qtype = tensor<2x4x!quant.uniform<i4<-7:7>:f32, 0.1>>, value = dense<[[-4, 2, -2, -3], [-2, 7, 3, -2]]> : tensor<2x4xi4>} : () -> tensor<2x4x!quant.uniform<i4<-7:7>:f32, 0.1>>
  %c2 = "tfl.no_value"() {value} : () -> none
  %r = "tfl.fully_connected"(%x, %c1, %c2) {fused_activation_function = "NONE"}
      : (tensor<1x4x!quant.uniform<i8:f32, 0.05:3>>, tensor<2x4x!quant.uniform<i4<-7:7>:f32, 0.1>>, none) -> tensor<1x2x!quant.uniform<i8:f32, 0.1:-2>>
  return %r : tensor<1x2x!quant.uniform<i8:f32, 0.1:-2>>
}
