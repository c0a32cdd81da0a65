// RUN: tacctl partition %s --profile %S/chip.textproto -o - | FileCheck %s
// tests/e2e/test_tensorflow.py also has TensorFlow read this file and the result.

// Variables, their bindings and the exported names are kept, and the pieces are private.
// CHECK: "tf_saved_model.global_tensor"() <{is_mutable, sym_name = "w"
// CHECK: func.func @serve
// CHECK-SAME: tf_saved_model.bound_input = @w
// CHECK-SAME: tf_saved_model.exported_names = ["serve"]
// CHECK-NEXT: call @func_0_CPU_FLOAT(%arg1)
// CHECK-NEXT: call @func_1_GPU_FLOAT
// CHECK: func.func private @func_1_GPU_FLOAT
// CHECK-NEXT: "tf.MatMul"
!m = tensor<4x4xf32>
module attributes {tf_saved_model.semantics} {
  "tf_saved_model.global_tensor"() <{is_mutable, sym_name = "w", type = !m, value = dense<0.5> : !m}> : () -> ()
  func.func @serve(%x: !m {tf_saved_model.index_path = ["x"]},
                   %v: tensor<!tf_type.resource<tensor<4x4xf32>>> {tf_saved_model.bound_input = @w})
      -> (!m {tf_saved_model.index_path = ["y"]}) attributes {tf_saved_model.exported_names = ["serve"]} {
    %w = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource<tensor<4x4xf32>>>) -> !m
    %y = "tf.MatMul"(%x, %w) : (!m, !m) -> !m
    return %y : !m
  }
}
