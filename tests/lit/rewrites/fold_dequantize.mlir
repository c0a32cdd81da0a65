// RUN: tac-opt %s -tac-rewrite=rewrites=fold_dequantize | %without_constants | FileCheck %s

// CHECK-LABEL: @dense(
// CHECK-NEXT: tfl.fully_connected
// CHECK-NEXT: return
func.func @dense(%x: tensor<1x3xf32>) -> tensor<1x2xf32> {
  %c1 = "tfl.pseudo_qconst"() {qtype = tensor<2x3x!quant.uniform<i8<-127:127>:f32, 0.02>>, value = dense<[[-4, 2, -2], [-3, -2, 7]]> : tensor<2x3xi8>} : () -> tensor<2x3x!quant.uniform<i8<-127:127>:f32, 0.02>>
  %w = "tfl.dequantize"(%c1)
      : (tensor<2x3x!quant.uniform<i8<-127:127>:f32, 0.02>>) -> tensor<2x3xf32>
  %c2 = "tfl.no_value"() {value} : () -> none
  %r = "tfl.fully_connected"(%x, %w, %c2) {fused_activation_function = "NONE"}
      : (tensor<1x3xf32>, tensor<2x3xf32>, none) -> tensor<1x2xf32>
  return %r : tensor<1x2xf32>
}
