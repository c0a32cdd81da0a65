// The passes give the same module as tacctl, and can be undone.
// RUN: tac-opt %s -tac-annotate=profile=%S/chip.textproto | tac-opt -tac-outline -o %t
// RUN: FileCheck %s < %t
// RUN: tacctl partition %s --profile %S/chip.textproto -q -o - | tac-opt | diff - %t
// RUN: tac-opt %t -tac-unpartition | FileCheck %s --check-prefix=UNDONE --implicit-check-not=tac. --implicit-check-not=func_

!t = tensor<4xf32>

// CHECK-LABEL: func.func @main
// CHECK-NEXT: call @func_0_CPU_FLOAT(%arg0, %arg1, %arg2)
// CHECK: func.func private @func_0_CPU_FLOAT
// CHECK-NEXT: "tfl.if"
// CHECK-NEXT: func.call @func_1_GPU_FLOAT(%arg1, %arg2)
// UNDONE: "tfl.if"
// UNDONE-NEXT: tfl.add %arg1, %arg2
func.func @main(%c: tensor<i1>, %a: !t, %b: !t) -> !t {
  %0 = "tfl.if"(%c) ({
    %1 = tfl.add %a, %b {fused_activation_function = "NONE"} : !t
    "tfl.yield"(%1) : (!t) -> ()
  }, {
    "tfl.yield"(%b) : (!t) -> ()
  }) : (tensor<i1>) -> !t
  return %0 : !t
}

// Unequal batches are two launches on this GPU, though nothing runs between them.
// CHECK: func.func private @func_{{[23]}}_GPU_FLOAT({{.*}} attributes {tac.cost = 1.5{{0*}}e+01 : f32
// CHECK: func.func private @func_{{[23]}}_GPU_FLOAT({{.*}} attributes {tac.cost = 1.5{{0*}}e+01 : f32
func.func @batches(%a: !t, %b: tensor<2xf32>) -> (!t, tensor<2xf32>) {
  %0 = "tfl.tanh"(%a) : (!t) -> !t
  %1 = "tfl.tanh"(%b) : (tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : !t, tensor<2xf32>
}
