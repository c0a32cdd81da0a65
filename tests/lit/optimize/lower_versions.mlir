// RUN: tac-opt %s -tac-simplify | %without_constants | FileCheck %s

// CHECK-LABEL: @shared_code(
// CHECK: tfl.mul {{.*}}version = 1 : i32
// CHECK: tfl.mul {{.*}}version = 5 : i32
// CHECK: tfl.fully_connected{{.*}}version = 5 : i32
func.func @shared_code(%x: tensor<1x2x2xf32>, %n: tensor<2xi64>) -> (tensor<1x2x2xf32>, tensor<2xi64>) {
  %a = tfl.mul %x, %x {fused_activation_function = "NONE", tfl.operator = {version = 5 : i32}} : tensor<1x2x2xf32>
  %b = tfl.mul %n, %n {fused_activation_function = "NONE", tfl.operator = {version = 5 : i32}} : tensor<2xi64>
  %w = arith.constant dense<[[1.0, 2.0], [3.0, 4.0]]> : tensor<2x2xf32>
  %c = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %d = "tfl.fully_connected"(%a, %w, %c) {fused_activation_function = "NONE", keep_num_dims = true, tfl.operator = {version = 12 : i32}}
      : (tensor<1x2x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<1x2x2xf32>
  return %d, %b : tensor<1x2x2xf32>, tensor<2xi64>
}
