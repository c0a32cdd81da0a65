// RUN: tac-opt %s | tac-opt | FileCheck %s
// RUN: tac-opt %s --mlir-print-op-generic | tac-opt --emit-bytecode | tac-opt | FileCheck %s

// CHECK-LABEL: @short
func.func @short(%a: tensor<4xf32>, %s: tensor<f32>) {
  // CHECK: tfl.add %arg0, %arg0 {fused_activation_function = "RELU", note} : tensor<4xf32>
  %0 = "tfl.add"(%a, %a) {fused_activation_function = "RELU", note} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  // CHECK: tfl.mul(%arg0, %arg1) <{fused_activation_function = "NONE"}> {note} : (tensor<4xf32>, tensor<f32>)
  %1 = tfl.mul(%a, %s) {fused_activation_function = "NONE", note} : (tensor<4xf32>, tensor<f32>) -> tensor<4xf32>
  // CHECK: tfl.less(%arg0, %arg0) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  %2 = "tfl.less"(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  // CHECK: "tfl.equal"(%arg0, %arg0)
  %3 = "tfl.equal"(%a, %a) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xi1>
  return
}

// CHECK-LABEL: @attributes
func.func @attributes(%a: tensor<4xf32>, %p: tensor<1x2xi32>) {
  // CHECK: <{mode = #tfl<mirror_pad_attr SYMMETRIC>}>
  %0 = "tfl.mirror_pad"(%a, %p) {mode = #tfl<mirror_pad_attr SYMMETRIC>} : (tensor<4xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  // CHECK: custom_option = #tfl<const_bytes : "0x6869">
  "tfl.custom"() {custom_code = "Odd", custom_option = #tfl<const_bytes: "hi">} : () -> ()
  return
}

// CHECK-LABEL: @tokens
func.func @tokens(%a: tensor<4xf32>) {
  // CHECK: %[[X:.*]], %[[FIRST:.*]] = tfl.control_node controls "tfl.neg"(%arg0)
  // CHECK: tfl.control_node(%[[FIRST]]) controls "tfl.abs"(%[[X]])
  %x, %first = tfl.control_node controls "tfl.neg"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %y, %second = tfl.control_node(%first) controls "tfl.abs"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return
}
