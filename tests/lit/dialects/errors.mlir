// RUN: split-file %s %t
// RUN: not tacctl partition %t/unknown_op.mlir 2>&1 | FileCheck %s --check-prefix=OP
// RUN: not tacctl partition %t/unknown_dialect.mlir 2>&1 | FileCheck %s --check-prefix=DIALECT
// RUN: not tacctl partition %t/new_syntax.mlir 2>&1 | FileCheck %s --check-prefix=SYNTAX
// RUN: not tacctl partition %t/cycle.mlir 2>&1 | FileCheck %s --check-prefix=CYCLE
// RUN: not tacctl partition %t/no_terminator.mlir 2>&1 | FileCheck %s --check-prefix=END
// RUN: not tacctl partition %t/no_return.mlir 2>&1 | FileCheck %s --check-prefix=RETURN
// RUN: not tacctl partition %t/far_result.mlir 2>&1 | FileCheck %s --check-prefix=RESULT
// RUN: not tacctl partition %t/not_tflite.mlir -o %t/out.tflite 2>&1 | FileCheck %s --check-prefix=TFLITE
// RUN: not tacctl convert %t/not_tflite.mlir -o %t/out.tflite 2>&1 | FileCheck %s --check-prefix=TFLITE
// RUN: not tacctl partition %t/not_tflite.mlir --split %t/pieces 2>&1 | FileCheck %s --check-prefix=TFLITE
// RUN: not test -e %t/out.tflite

// OP: unknown_op.mlir:2:8: custom op 'stablehlo.newer' cannot be read; {{.*}}--mlir-print-op-generic
// DIALECT: unknown_dialect.mlir:2:8: {{.*}}'linalg.exp'{{.*}}--mlir-print-op-generic
// SYNTAX: new_syntax.mlir:3:{{[0-9]+}}: expected ':', so at {{.*}}:3:10: custom op 'stablehlo.tanh' cannot be read; {{.*}}--mlir-print-op-generic
// CYCLE: cycle.mlir:3:10: 'tf.Tanh' uses a value before it is defined
// END: no_terminator.mlir:2:8: 'stablehlo.if' has a region that ends in no terminator
// RETURN: no_return.mlir:1:1: 'func.func' has a region that ends in no terminator
// RESULT: far_result.mlir:2: a result's number is over the limit
// TFLITE: not_tflite.mlir:3:8: 'stablehlo.sine': a .tflite file cannot hold this op

//--- unknown_op.mlir
func.func @main(%x: tensor<4xf32>) {
  %0 = stablehlo.newer %x : tensor<4xf32>
  return
}
//--- unknown_dialect.mlir
func.func @main(%x: tensor<4xf32>) {
  %0 = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return
}
//--- new_syntax.mlir
func.func @main(%x: tensor<4xf32>) {
  %0 = stablehlo.while(%y = %x) : tensor<4xf32> cond {
    %1 = stablehlo.tanh %y, accuracy = HIGH : tensor<4xf32>
//--- cycle.mlir
func.func @main() {
  "tf_device.cluster"() ({
    %0 = "tf.Tanh"(%0) : (tensor<4xf32>) -> tensor<4xf32>
    tf_device.return
  }) : () -> ()
  return
}
//--- no_terminator.mlir
func.func @main(%p: tensor<i1>) {
  %0 = "stablehlo.if"(%p) ({
    %1 = stablehlo.not %p : tensor<i1>
  }, {}) : (tensor<i1>) -> tensor<i1>
  return
}
//--- no_return.mlir
func.func @main(%x: tensor<4xf32>) {
  %0 = "tf.Identity"(%x) : (tensor<4xf32>) -> tensor<4xf32>
}
//--- far_result.mlir
func.func @main(%x: tensor<4xf32>) {
  %0 = stablehlo.tanh %x#2147483647 : tensor<4xf32>
//--- not_tflite.mlir
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.tanh %x : tensor<4xf32>
  %1 = stablehlo.sine %0 : tensor<4xf32>
  %2 = "tf.Relu"(%x) : (tensor<4xf32>) -> tensor<4xf32>
  %3 = stablehlo.add %1, %2 : tensor<4xf32>
  return %3 : tensor<4xf32>
}
