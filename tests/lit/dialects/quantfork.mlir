// RUN: tacctl partition %s --profile %S/../chip.textproto -o - | FileCheck %s
// RUN: tacctl partition %s --profile %S/../chip.textproto --strategy first-fit -o - | FileCheck %s

// Statistics cost nothing and cut nothing, even on a device whose profile does not name them.
// CHECK-LABEL: func @main
// CHECK-NEXT: call @func_0_GPU_FLOAT
// CHECK-NEXT: call @func_1_CPU_FLOAT
// CHECK-NEXT: return
// CHECK: func private @func_0_GPU_FLOAT{{.*}}tac.cost = 2.500000e+01
// CHECK-NEXT: "quantfork.stats"
// CHECK-NEXT: "tfl.tanh"
// CHECK-NEXT: "quantfork.stats"
// CHECK-NEXT: "tfl.tanh"
// CHECK-NEXT: "quantfork.stats"
// CHECK: func private @func_1_CPU_FLOAT{{.*}}tac.cost = 2.000000e+02
// CHECK-NEXT: "tfl.sin"
// CHECK-NEXT: "quantfork.stats"
// CHECK-NEXT: "tfl.cos"
// CHECK-NEXT: "quantfork.stats"
!t = tensor<4xf32>
#range = dense<[-1.0, 1.0]> : tensor<2xf32>
func.func @main(%x: !t) -> !t {
  %0 = "quantfork.stats"(%x) {layerStats = #range} : (!t) -> !t
  %1 = "tfl.tanh"(%0) : (!t) -> !t
  %2 = "quantfork.stats"(%1) {layerStats = #range} : (!t) -> !t
  %3 = "tfl.tanh"(%2) : (!t) -> !t
  %4 = "quantfork.stats"(%3) {layerStats = #range} : (!t) -> !t
  %5 = "tfl.sin"(%4) : (!t) -> !t
  %6 = "quantfork.stats"(%5) {layerStats = #range} : (!t) -> !t
  %7 = "tfl.cos"(%6) : (!t) -> !t
  %8 = "quantfork.stats"(%7) {layerStats = #range} : (!t) -> !t
  return %8 : !t
}
