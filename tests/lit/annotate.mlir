// RUN: tac-opt %s -split-input-file -tac-annotate=profile=%S/chip.textproto | FileCheck %s
// RUN: not tac-opt %s -split-input-file -tac-annotate=devices=TPU 2>&1 | FileCheck %s --check-prefix=UNKNOWN

// UNKNOWN: error: unknown device 'TPU'

// The second tanh moves up to share a launch with the first.
// CHECK-LABEL: @reorders
// CHECK-NEXT: "tfl.tanh"(%arg0) {tac.device = "GPU", tac.inference_type = "FLOAT", tac.partition = {cost = 2.5{{0*}}e+01
// CHECK-NEXT: "tfl.tanh"(%arg1) {tac.device = "GPU", tac.inference_type = "FLOAT"}
// CHECK-NEXT: "tfl.abs"({{.*}} {tac.device = "CPU"
func.func @reorders(%a: tensor<4xf32>, %b: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = "tfl.tanh"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tfl.abs"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = "tfl.tanh"(%b) : (tensor<4xf32>) -> tensor<4xf32>
  return %1, %2 : tensor<4xf32>, tensor<4xf32>
}

// -----

// The read could run first for all that tensors say, which would save a launch.
// CHECK-LABEL: @keeps_state_in_order
// CHECK: "tfl.assign_variable"
// CHECK: "other.effect"() {tac.device = "CPU"
// CHECK: "tfl.read_variable"
func.func @keeps_state_in_order(%a: tensor<4xf32>, %h: tensor<!tf_type.resource>) -> tensor<4xf32> {
  %0 = "tfl.tanh"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  "tfl.assign_variable"(%h, %0) : (tensor<!tf_type.resource>, tensor<4xf32>) -> ()
  "other.effect"() : () -> ()
  %1 = "tfl.read_variable"(%h) : (tensor<!tf_type.resource>) -> tensor<4xf32>
  %2 = "tfl.tanh"(%1) : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

!q = tensor<4x!quant.uniform<i8:f32, 0.1>>

// CHECK-LABEL: @a_float_device_is_float
// CHECK-NEXT: tac.device = "GPU", tac.inference_type = "FLOAT"
// CHECK-NEXT: tac.device = "CPU", tac.inference_type = "QUANTIZED_INT8"
func.func @a_float_device_is_float(%a: !q) -> !q {
  %0 = "tfl.tanh"(%a) : (!q) -> !q
  %1 = "tfl.abs"(%0) : (!q) -> !q
  return %1 : !q
}
