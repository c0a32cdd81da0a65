// RUN: tac-opt %s -split-input-file -tac-annotate=profile=%S/chip.textproto -tac-outline | FileCheck %s

// Ops of `tf` and `tfl` share a piece, and shapes reach through unranked types.
// CHECK-LABEL: func @mixed
// CHECK-NEXT: call @func_0_GPU_FLOAT
// CHECK-NEXT: call @func_1_CPU_FLOAT
// CHECK: func private @func_0_GPU_FLOAT
// CHECK: "tf.Conv2D"
// CHECK: "tf.FusedBatchNormV3"
// CHECK: "tf.Identity"
// CHECK: "tfl.tanh"
// CHECK: func private @func_1_CPU_FLOAT
// CHECK-NEXT: "tf.opA"
func.func @mixed(%x: tensor<1x8x8x3xf32>, %c: tensor<8xf32>) -> tensor<*xf32> {
  %w = "tf.Const"() <{value = dense<0.5> : tensor<1x1x3x8xf32>}> {device = ""} : () -> tensor<1x1x3x8xf32>
  %0 = "tf.Conv2D"(%x, %w) {data_format = "NHWC", padding = "SAME", strides = [1, 1, 1, 1]}
      : (tensor<1x8x8x3xf32>, tensor<1x1x3x8xf32>) -> tensor<*xf32>
  %1:6 = "tf.FusedBatchNormV3"(%0, %c, %c, %c, %c) {T = "tfdtype$DT_FLOAT", is_training = false}
      : (tensor<*xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>)
      -> (tensor<*xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<8xf32>, tensor<*xf32>)
  %2 = "tf.Identity"(%1#0) : (tensor<*xf32>) -> tensor<*xf32>
  %3 = "tfl.tanh"(%2) : (tensor<*xf32>) -> tensor<*xf32>
  %4 = "tf.opA"(%3) : (tensor<*xf32>) -> tensor<*xf32>
  return %4 : tensor<*xf32>
}

// -----

// One launch would do, if the read could come before the write.
// CHECK-LABEL: func @resources
// CHECK: func private @func_0_GPU_FLOAT
// CHECK: func private @func_1_CPU_FLOAT
// CHECK-NEXT: "tf.AssignVariableOp"
// CHECK-NEXT: "tf.ReadVariableOp"
// CHECK: func private @func_2_GPU_FLOAT
!handle = tensor<!tf_type.resource<tensor<4xf32>>>
func.func @resources(%x: tensor<4xf32>, %v: !handle) -> tensor<4xf32> {
  %0 = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  "tf.AssignVariableOp"(%v, %0) : (!handle, tensor<4xf32>) -> ()
  %1 = "tf.ReadVariableOp"(%v) : (!handle) -> tensor<4xf32>
  %2 = "tf.Relu"(%1) : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// A call is inlined with casts where its types are not its callee's, unless it asks to stay.
// CHECK-LABEL: func @calls
// CHECK: func private @func_0_GPU_FLOAT
// CHECK-NEXT: "tf.Tanh"
// CHECK-NEXT: "tf.Cast"{{.*}} -> tensor<*xf32>
// CHECK-NEXT: "tf.Relu"
// CHECK-NEXT: "tf.Cast"{{.*}} -> tensor<4xf32>
// CHECK: func private @func_1_CPU_FLOAT
// CHECK-NEXT: "tf.PartitionedCall"{{.*}}_XlaMustCompile
// CHECK: func private @func_2_GPU_FLOAT
// CHECK-NEXT: "tf.Relu"
func.func @calls(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %1 = "tf.StatefulPartitionedCall"(%0) {device = "", f = @relu} : (tensor<4xf32>) -> tensor<4xf32>
  %2 = "tf.PartitionedCall"(%1) {_XlaMustCompile = true, f = @relu} : (tensor<4xf32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
func.func private @relu(%x: tensor<*xf32>) -> tensor<*xf32> {
  %0 = "tf.Relu"(%x) : (tensor<*xf32>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: func @branches
// CHECK: "tf.IfRegion"
// CHECK-NEXT: call @func_1_GPU_FLOAT
// CHECK-NEXT: "tf.Yield"
func.func @branches(%p: tensor<i1>, %x: tensor<4xf32>) -> tensor<*xf32> {
  %0 = "tf.IfRegion"(%p) ({
    %1 = "tf.AddV2"(%x, %x) : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%1) : (tensor<4xf32>) -> ()
  }, {
    "tf.Yield"(%x) : (tensor<4xf32>) -> ()
  }) {is_stateless = false} : (tensor<i1>) -> tensor<*xf32>
  return %0 : tensor<*xf32>
}

// -----

// CHECK-LABEL: func @one_branch
// CHECK: "tf.CaseRegion"
// CHECK-NEXT: call @func_1_GPU_FLOAT
func.func @one_branch(%i: tensor<i32>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "tf.CaseRegion"(%i) ({
    %1 = "tf.Tanh"(%x) : (tensor<4xf32>) -> tensor<4xf32>
    "tf.Yield"(%1) : (tensor<4xf32>) -> ()
  }) {is_stateless = true} : (tensor<i32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
