// RUN: tac-opt %s -tac-rewrite=rewrites=quantized_to_float | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5>
!finer = !quant.uniform<i8:f32, 0.25>
!wide = !quant.uniform<i16:f32, 0.5>

// CHECK-LABEL: @int8(
// CHECK: tfl.dequantize{{.*}} tensor<2xf32>{{$}}
// CHECK: tfl.tanh{{.*}} tensor<2xf32>{{$}}
// CHECK: tfl.quantize{{.*}} -> {{.*}}2.500000e-01
func.func @int8(%a: tensor<2x!q>) -> tensor<2x!finer> {
  %r = "tfl.tanh"(%a) : (tensor<2x!q>) -> tensor<2x!finer>
  return %r : tensor<2x!finer>
}

// The 16-bit kernel interpolates in a table, so float results would differ by many steps.
// CHECK-LABEL: @int16(
// CHECK: tfl.tanh
// CHECK-NEXT: return
func.func @int16(%a: tensor<2x!wide>) -> tensor<2x!wide> {
  %r = "tfl.tanh"(%a) : (tensor<2x!wide>) -> tensor<2x!wide>
  return %r : tensor<2x!wide>
}
