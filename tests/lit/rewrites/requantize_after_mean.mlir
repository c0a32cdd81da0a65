// RUN: tac-opt %s -tac-rewrite=rewrites=requantize_after_mean | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5>
!finer = !quant.uniform<i8:f32, 0.25>

// CHECK-LABEL: @other_scale(
// CHECK: tfl.mean{{.*}} -> {{.*}}5.000000e-01
// CHECK: tfl.quantize{{.*}} -> {{.*}}2.500000e-01
func.func @other_scale(%a: tensor<2x4x!q>) -> tensor<2x!finer> {
  %b = arith.constant dense<[1]> : tensor<1xi32>
  %r = "tfl.mean"(%a, %b) : (tensor<2x4x!q>, tensor<1xi32>) -> tensor<2x!finer>
  return %r : tensor<2x!finer>
}
