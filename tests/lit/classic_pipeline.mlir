// RUN: tac-opt %s -split-input-file -tfl-target-annotation=device-specs=GPU \
// RUN:   -tfl-raise-target-subgraphs -tfl-fold-constants-to-subgraph \
// RUN:   -tfl-get-alternative-subgraph=device-specs=GPU -tfl-compute-cost -tfl-pick-subgraphs \
// RUN:   | FileCheck %s

// The GPU has no split, but its slices save two transfers.
// CHECK-LABEL: func.func @picks_a_rewritten_alternative
// CHECK: call @func_0_GPU_FLOAT
// CHECK: call @func_2_GPU_FLOAT({{.*}}) {tac.device = "GPU"
// CHECK: call @func_1_GPU_FLOAT
// CHECK: func.func private @func_2_CPU_FLOAT({{.*}}tac.cost = 1.000000e+06
// CHECK: func.func private @func_2_GPU_FLOAT
// CHECK-COUNT-2: "tfl.slice"
func.func @picks_a_rewritten_alternative(%x: tensor<1x2x2x8xf32>) -> tensor<1x2x2x4xf32> {
  %axis = arith.constant dense<-1> : tensor<i32>
  %0 = "tfl.tanh"(%x) : (tensor<1x2x2x8xf32>) -> tensor<1x2x2x8xf32>
  %1:2 = "tfl.split"(%axis, %0) {num_splits = 2 : i32}
      : (tensor<i32>, tensor<1x2x2x8xf32>) -> (tensor<1x2x2x4xf32>, tensor<1x2x2x4xf32>)
  %2 = tfl.mul %1#0, %1#1 {fused_activation_function = "NONE"} : tensor<1x2x2x4xf32>
  return %2 : tensor<1x2x2x4xf32>
}

// -----

// Each branch crosses to the other device, so the GPU's ops and the host's cannot both be joined.
// CHECK-LABEL: func.func @crossing_branches
// CHECK-NEXT: call @func_1_CPU_FLOAT(%arg0)
// CHECK-NEXT: call @func_0_GPU_FLOAT
// CHECK-NEXT: call @func_2_CPU_FLOAT
// CHECK-NEXT: return
func.func @crossing_branches(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = "tfl.tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tfl.ceil"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = "tfl.ceil"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %3 = "tfl.tanh"(%1) : (tensor<4xf32>) -> tensor<4xf32>
  return %2, %3 : tensor<4xf32>, tensor<4xf32>
}

// -----

// A constant goes into a function only if every call passes it.
// CHECK-LABEL: func.func private @shared
// CHECK-NEXT: %[[SAME:.*]] = arith.constant dense<1>
// CHECK-NEXT: "tf.Use"(%[[SAME]], %arg1)
func.func @two_callers() {
  %one = arith.constant dense<1> : tensor<i32>
  %two = arith.constant dense<2> : tensor<i32>
  call @shared(%one, %one) : (tensor<i32>, tensor<i32>) -> ()
  call @shared(%one, %two) : (tensor<i32>, tensor<i32>) -> ()
  return
}
func.func private @shared(%same: tensor<i32>, %differs: tensor<i32>) {
  "tf.Use"(%same, %differs) {tac.skip_target_annotation} : (tensor<i32>, tensor<i32>) -> ()
  return
}
