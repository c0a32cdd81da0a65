// RUN: tacctl partition %s --profile %S/chip.textproto -o %t.mlir | FileCheck %s --check-prefix=PLAN
// RUN: FileCheck %s < %t.mlir
// tests/e2e/test_tensorflow.py also has TensorFlow read this file and the result.

!t = tensor<4xf32>
!c = !tf_executor.control

// Islands become one. Without the control edge, one launch would do.
// CHECK-LABEL: func @main
// CHECK-NEXT: tf_executor.graph {
// CHECK-NEXT: tf_executor.island {
// CHECK-NEXT: call @func_0_GPU_FLOAT
// CHECK-NEXT: call @func_1_CPU_FLOAT
// CHECK-NEXT: call @func_2_GPU_FLOAT
// CHECK-NEXT: tf_executor.yield
// CHECK-NEXT: }
// CHECK-NEXT: tf_executor.fetch
func.func @main(%x: !t) -> (!t, !t) {
  %0:2 = tf_executor.graph {
    %a, %ca = tf_executor.island wraps "tf.Tanh"(%x) : (!t) -> !t loc("first")
    %b, %cb = tf_executor.island wraps "tf.Atan"(%a) : (!t) -> !t
    // The edge reaches the product through its constant.
    %k, %ck = tf_executor.island(%cb) wraps "tf.Const"() {value = dense<2.0> : !t} : () -> !t
    %d, %cd = tf_executor.island {
      %1 = "tf.Mul"(%x, %k) : (!t, !t) -> !t
      %2 = "tf.Relu"(%1) : (!t) -> !t
      tf_executor.yield %2 : !t
    }
    tf_executor.fetch %b, %d, %cb : !t, !t, !c
  }
  return %0#0, %0#1 : !t, !t
}

// An op with effects that nothing fetches must not start to run.
// CHECK-LABEL: func @unfetched
// CHECK-NEXT: tf_executor.graph {
// CHECK-NEXT: %[[Y:.*]]:3 = tf_executor.island wraps "func.call"(%arg0) <{callee = @func_3_GPU_FLOAT}>
// CHECK-NEXT: tf_executor.island wraps "func.call"(%arg1, %[[Y]]#0) <{callee = @func_4_CPU_FLOAT}>
// CHECK-NEXT: tf_executor.fetch %[[Y]]#1 :
func.func @unfetched(%x: !t, %v: tensor<!tf_type.resource<tensor<4xf32>>>) -> !t {
  %0 = tf_executor.graph {
    %a, %ca = tf_executor.island wraps "tf.Tanh"(%x) : (!t) -> !t
    %cb = tf_executor.island wraps "tf.AssignVariableOp"(%v, %a) : (tensor<!tf_type.resource<tensor<4xf32>>>, !t) -> ()
    %d, %cd = tf_executor.island wraps "tf.Relu"(%a) : (!t) -> !t
    tf_executor.fetch %d : !t
  }
  return %0 : !t
}

// In TensorFlow 1's loop, the body is one partition, apart from what follows the loop.
// PLAN: graph 'loop': {{.*}} counted 10 times
// PLAN-NEXT: func_5_GPU_FLOAT GPU 2
// PLAN-NEXT: graph 'loop_1': {{.*}} counted 1 time
// PLAN-NEXT: func_6_GPU_FLOAT GPU 1
// CHECK-LABEL: func @loop
// CHECK: "tf_executor.Enter"(%arg0) {frame_name = "turn", parallel_iterations = 4 : i64}
// CHECK: "tf_executor.Enter"(%arg1) {frame_name = "turn", is_constant = true}
// CHECK: %[[SIDES:.*]]:3 = "tf_executor.Switch"
// CHECK: wraps "func.call"(%[[SIDES]]#1) <{callee = @func_5_GPU_FLOAT}>
func.func @loop(%x: !t, %go: tensor<i1>) -> !t {
  %0 = tf_executor.graph {
    %next, %token, %c0 = tf_executor.NextIteration.Source : !t
    %first, %c1 = tf_executor.Enter %x frame "turn" parallel_iterations 4 : !t
    %flag, %c2 = tf_executor.Enter %go frame "turn" constant : (tensor<i1>) -> (tensor<i1>, !c)
    %now, %which, %c3 = tf_executor.Merge %first, %next, %c2 : !t
    %more, %c4 = tf_executor.LoopCond %flag, %c3 : tensor<i1>
    %done, %again, %c5 = tf_executor.Switch %now, %more, %c4 : !t {T = f32}
    %a, %c6 = tf_executor.island wraps "tf.Tanh"(%again) : (!t) -> !t
    %b, %c7 = tf_executor.island wraps "tf.Relu"(%a) : (!t) -> !t
    tf_executor.NextIteration.Sink[%token] %b, %c6 : !t
    %last, %c8 = tf_executor.Exit %done : !t
    %d, %c9 = tf_executor.island wraps "tf.Tanh"(%last) : (!t) -> !t
    tf_executor.fetch %d : !t
  }
  return %0 : !t
}

// A placeholder stays in the graph.
// CHECK-LABEL: func @fed
// CHECK: %[[IN:.*]] = "tf.Placeholder"
// CHECK-NEXT: call @func_7_GPU_FLOAT(%[[IN]])
func.func @fed() {
  tf_executor.graph {
    %x, %cx = tf_executor.island wraps "tf.Placeholder"() {name = "x"} : () -> !t
    %y, %cy = tf_executor.island wraps "tf.Mul"(%x, %x) : (!t, !t) -> !t
    tf_executor.fetch
  }
  return
}

// CHECK-LABEL: func @steering
// CHECK: "tf_executor.ControlTrigger"() : () -> !tf_executor.control
// CHECK: :4 = "tf_executor._SwitchN"(%arg0, %arg1, %{{.*}}) {num_outs = 3 : i64}
func.func @steering(%x: !t, %i: tensor<i32>) -> !t {
  %0 = tf_executor.graph {
    %c0 = tf_executor.ControlTrigger {}
    %c1 = tf_executor.island(%c0) {}
    %ways:3, %c2 = tf_executor._SwitchN %x, %i of 3 (%c1) : !t
    %y, %which, %c3 = tf_executor.Merge %ways#0, %ways#1, %ways#2 : (!t, !t, !t) -> (!t, tensor<i32>, !c)
    tf_executor.fetch %y : !t
  }
  return %0 : !t
}
