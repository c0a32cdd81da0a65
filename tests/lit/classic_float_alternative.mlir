// RUN: tac-opt %s -tfl-device-transform-gpu | FileCheck %s
// RUN: not tac-opt %s -tfl-device-transform-nnapi=profile=pixel4 2>&1 | FileCheck %s --check-prefix=ERROR

// ERROR: unknown device 'NNAPI'

!x = tensor<1x1x1x2x!quant.uniform<i8:f32, 0.5>>
!w = tensor<2x1x1x2x!quant.uniform<i8:f32:0, {0.25, 2.0}>>
!b = tensor<2x!quant.uniform<i32:f32:0, {0.125, 1.0}>>

// The bias is scaled for each channel, the weights are not copied, and the convolution's result is
// clamped before the next op sees it.
// CHECK: %[[WEIGHTS:.*]] = "tfl.pseudo_qconst"
// CHECK-DAG: %[[FILTER:.*]] = "tfl.dequantize"(%[[WEIGHTS]])
// CHECK-DAG: %[[BIAS:.*]] = "tfl.pseudo_const"() <{value = dense<[1.000000e+00, -3.000000e+00]>
// CHECK: %[[CONVOLVED:.*]] = "tfl.conv_2d"(%{{.*}}, %[[FILTER]], %[[BIAS]])
// CHECK-NEXT: %[[CLAMPED:.*]] = "tfl.quantize"(%[[CONVOLVED]])
// CHECK-NEXT: %[[REAL:.*]] = "tfl.dequantize"(%[[CLAMPED]])
// CHECK-NEXT: tfl.add %[[REAL]], %[[REAL]]
func.func @main(%x: !x) -> !x {
  %w = "tfl.pseudo_qconst"() {qtype = !w, value = dense<1> : tensor<2x1x1x2xi8>} : () -> !w
  %b = "tfl.pseudo_qconst"() {qtype = !b, value = dense<[8, -3]> : tensor<2xi32>} : () -> !b
  %0 = "tfl.conv_2d"(%x, %w, %b) {fused_activation_function = "NONE", padding = "SAME",
      stride_h = 1 : i32, stride_w = 1 : i32} : (!x, !w, !b) -> !x
  %1 = tfl.add %0, %0 {fused_activation_function = "NONE"} : !x
  return %1 : !x
}
