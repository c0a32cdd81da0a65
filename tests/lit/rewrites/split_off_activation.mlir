// RUN: tac-opt %s -tac-rewrite=rewrites=split_off_activation | %without_constants | FileCheck %s

// CHECK-LABEL: @transposed(
// CHECK-NEXT: tfl.transpose_conv{{.*}}"NONE"
// CHECK-NEXT: tfl.relu6
// CHECK-NEXT: return
func.func @transposed(%x: tensor<1x2x2x1xf32>) -> tensor<1x4x4x1xf32> {
  %c1 = arith.constant dense<[1, 4, 4, 1]> : tensor<4xi32>
  %c2 = arith.constant dense<[[[[2.25], [-1.0]], [[-1.25], [0.5]]]]> : tensor<1x2x2x1xf32>
  %c3 = "tfl.no_value"() {value} : () -> none
  %r = "tfl.transpose_conv"(%c1, %c2, %x, %c3) {fused_activation_function = "RELU6", padding = "VALID", stride_h = 2 : i32, stride_w = 2 : i32}
      : (tensor<4xi32>, tensor<1x2x2x1xf32>, tensor<1x2x2x1xf32>, none) -> tensor<1x4x4x1xf32>
  return %r : tensor<1x4x4x1xf32>
}
