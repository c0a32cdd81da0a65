// RUN: tac-opt %s -split-input-file -tac-outline -verify-diagnostics | FileCheck %s

!t = tensor<4xf32>

// CHECK-LABEL: @constants_follow_their_users
// CHECK-NEXT: %[[A:.*]] = call @func_0_GPU_FLOAT(%arg0) {tac.device = "GPU", tac.inference_type = "FLOAT", tac.interface_name = "func_0"}
// CHECK-NEXT: %[[B:.*]] = "other.op"(%[[A]])
// CHECK-NEXT: %[[C:.*]] = call @func_1_CPU_FLOAT(%[[B]])
// CHECK-NEXT: return %[[A]], %[[C]]
// CHECK: func.func private @func_0_GPU_FLOAT
// CHECK-NEXT: arith.constant
// CHECK-NEXT: "tfl.dequantize"{{.*}} {tac.device = "GPU"
// CHECK: func.func private @func_1_CPU_FLOAT
// CHECK-NEXT: arith.constant
// CHECK-NEXT: "tfl.dequantize"{{.*}} {tac.device = "CPU"
func.func @constants_follow_their_users(%a: !t) -> (!t, !t) {
  %half = arith.constant dense<1.0> : tensor<4xf16>
  %w = "tfl.dequantize"(%half) : (tensor<4xf16>) -> !t
  %0 = tfl.pow %a, %w {tac.device = "GPU", tac.inference_type = "FLOAT"} : !t
  %1 = "other.op"(%0) : (!t) -> !t
  %2 = tfl.pow %1, %w {tac.device = "CPU", tac.inference_type = "FLOAT"} : !t
  return %0, %2 : !t, !t
}

// -----

!t = tensor<4xf32>

// CHECK-LABEL: @a_shared_variable_is_passed_not_cloned
// CHECK-NEXT: %[[STATE:.*]] = "tfl.pseudo_const"
// CHECK-NEXT: call @func_0_GPU_FLOAT(%arg0, %[[STATE]])
// CHECK-NEXT: call @func_1_CPU_FLOAT(%{{.*}}, %[[STATE]])
// CHECK-NOT: tfl.pseudo_const
func.func @a_shared_variable_is_passed_not_cloned(%a: !t) -> !t {
  %state = "tfl.pseudo_const"() {value = dense<0.0> : !t, tfl.is_variable} : () -> !t
  %0 = tfl.pow %a, %state {tac.device = "GPU", tac.inference_type = "FLOAT"} : !t
  %1 = tfl.pow %0, %state {tac.device = "CPU", tac.inference_type = "FLOAT"} : !t
  return %1 : !t
}

// -----

// CHECK-LABEL: @func_0_CPU_FLOAT(
// CHECK-NEXT: call @func_1_CPU_FLOAT
func.func @func_0_CPU_FLOAT(%a: tensor<f32>) {
  %0 = tfl.pow %a, %a {tac.device = "CPU", tac.inference_type = "FLOAT"} : tensor<f32>
  return
}

// -----

// expected-error @+1 {{has tac.device but no tac.inference_type}}
module {
  func.func @f(%a: tensor<f32>) {
    %0 = tfl.pow %a, %a {tac.device = "CPU"} : tensor<f32>
    return
  }
}
