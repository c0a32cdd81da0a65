// RUN: tac-opt %s -tac-rewrite=rewrites=quantized_mean_to_average_pool | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5>
!finer = !quant.uniform<i8:f32, 0.25>

// CHECK-LABEL: @same_scale(
// CHECK: tfl.average_pool_2d{{.*}}filter_height = 4
func.func @same_scale(%a: tensor<1x4x6x2x!q>) -> tensor<1x1x1x2x!q> {
  %b = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = "tfl.mean"(%a, %b) {keep_dims = true}
      : (tensor<1x4x6x2x!q>, tensor<2xi32>) -> tensor<1x1x1x2x!q>
  return %r : tensor<1x1x1x2x!q>
}

// CHECK-LABEL: @other_scale(
// CHECK: tfl.mean
// CHECK-NEXT: return
func.func @other_scale(%a: tensor<1x4x6x2x!q>) -> tensor<1x2x!finer> {
  %b = arith.constant dense<[1, 2]> : tensor<2xi32>
  %r = "tfl.mean"(%a, %b) : (tensor<1x4x6x2x!q>, tensor<2xi32>) -> tensor<1x2x!finer>
  return %r : tensor<1x2x!finer>
}
