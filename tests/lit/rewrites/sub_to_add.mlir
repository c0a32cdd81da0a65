// RUN: tac-opt %s -tac-rewrite=rewrites=sub_to_add | FileCheck %s

// CHECK-LABEL: @constant(
// CHECK: dense<[-1.000000e+00, 2.000000e+00]>
// CHECK: tfl.add {{.*}}"RELU"
func.func @constant(%a: tensor<2xf32>) -> tensor<2xf32> {
  %b = arith.constant dense<[1.0, -2.0]> : tensor<2xf32>
  %r = "tfl.sub"(%a, %b) {fused_activation_function = "RELU"}
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}

// CHECK-LABEL: @computed(
// CHECK: dense<-1.000000e+00>
// CHECK: tfl.mul
// CHECK: tfl.add
func.func @computed(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %r = "tfl.sub"(%a, %b) {fused_activation_function = "NONE"}
      : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
}
