// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @reduction(
// CHECK-NEXT: tfl.mean{{.*}}keep_dims = true
// CHECK-NEXT: return
func.func @reduction(%x: tensor<1x4x3xf32>) -> tensor<1x4x1xf32> {
  %c1 = arith.constant dense<[0, 2]> : tensor<2xi32>
  %a = "tfl.mean"(%x, %c1) : (tensor<1x4x3xf32>, tensor<2xi32>) -> tensor<4xf32>
  %c2 = arith.constant dense<[1, 4, 1]> : tensor<3xi32>
  %r = "tfl.reshape"(%a, %c2) : (tensor<4xf32>, tensor<3xi32>) -> tensor<1x4x1xf32>
  return %r : tensor<1x4x1xf32>
}

// CHECK-LABEL: @dense(
// CHECK-NEXT: tfl.fully_connected{{.*}}keep_num_dims = true
// CHECK-NEXT: return
func.func @dense(%x: tensor<1x4x3xf32>) -> tensor<1x4x2xf32> {
  %c1 = arith.constant dense<[4, 3]> : tensor<2xi32>
  %a = "tfl.reshape"(%x, %c1) : (tensor<1x4x3xf32>, tensor<2xi32>) -> tensor<4x3xf32>
  %c2 = arith.constant dense<[[-0.5, 0.5, -0.25], [0.25, 0.5, 0.5]]> : tensor<2x3xf32>
  %c3 = "tfl.no_value"() {value} : () -> none
  %b = "tfl.fully_connected"(%a, %c2, %c3) {fused_activation_function = "NONE"}
      : (tensor<4x3xf32>, tensor<2x3xf32>, none) -> tensor<4x2xf32>
  %c4 = arith.constant dense<[1, 4, 2]> : tensor<3xi32>
  %r = "tfl.reshape"(%b, %c4) : (tensor<4x2xf32>, tensor<3xi32>) -> tensor<1x4x2xf32>
  return %r : tensor<1x4x2xf32>
}
