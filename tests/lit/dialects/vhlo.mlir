// RUN: split-file %s %t
// RUN: tacctl partition %t/builtin_types.mlir --profile %S/chip.textproto -o - | FileCheck %s --check-prefix=PLAIN
// RUN: tacctl partition %t/own_types.mlir --profile %S/chip.textproto -o %t/once.mlir
// RUN: tacctl partition %t/once.mlir --profile %S/chip.textproto -o - | FileCheck %s --check-prefix=OWN

//--- builtin_types.mlir
// PLAIN: func.func private @func_0_GPU_FLOAT
// PLAIN-NEXT: "vhlo.multiply_v1"(%arg0, %arg1) {tac.device = "GPU"
func.func @main(%a: tensor<1xf32>, %b: tensor<1xf32>) -> tensor<1xf32> {
  %0 = "vhlo.multiply_v1"(%a, %b) : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
  func.return %0 : tensor<1xf32>
}

//--- own_types.mlir
// A module of VHLO's own functions is written back as one.
// OWN-NOT: func.
// OWN: "vhlo.call_v1"(%arg0) {callee = #vhlo.string_v1<"func_0_GPU_FLOAT">
// OWN: sym_name = #vhlo.string_v1<"main">
// OWN-NOT: "square"
// OWN: "vhlo.tanh_v1"(%arg0) {tac.device = #vhlo.string_v1<"GPU">
// OWN-NEXT: "vhlo.multiply_v1"
// OWN-NEXT: "vhlo.return_v1"
// OWN-NEXT: sym_name = #vhlo.string_v1<"func_0_GPU_FLOAT">
// OWN-SAME: tac.cost = #vhlo.float_v1<2.500000e+01 : !vhlo.f32_v1>
!t = !vhlo.tensor_v1<2x4x!vhlo.f32_v1>
vhlo.func_v1 @main(%x: !t) -> (!t) {
  %0 = "vhlo.tanh_v1"(%x) : (!t) -> !t
  %1 = "vhlo.call_v1"(%0) <{callee = #vhlo.string_v1<"square">}> : (!t) -> !t
  "vhlo.return_v1"(%1) : (!t) -> ()
} {arg_attrs = #vhlo.array_v1<[]>, res_attrs = #vhlo.array_v1<[]>, sym_visibility = #vhlo.string_v1<"public">}
vhlo.func_v1 @square(%x: !t) -> (!t) {
  %0 = "vhlo.multiply_v1"(%x, %x) : (!t, !t) -> !t
  "vhlo.return_v1"(%0) : (!t) -> ()
} {arg_attrs = #vhlo.array_v1<[]>, res_attrs = #vhlo.array_v1<[]>, sym_visibility = #vhlo.string_v1<"private">}
