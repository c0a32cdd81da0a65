// RUN: tac-opt %s -split-input-file -tac-annotate=profile=%S/chip.textproto -tac-outline | FileCheck %s

// A call to a private function cuts nothing, and a reduction takes its body along.
// CHECK-LABEL: func @calls
// CHECK-NEXT: call @func_0_GPU_FLOAT(%arg0, %arg1)
// CHECK-NEXT: return
// CHECK-NOT: @relu
// CHECK: func private @func_0_GPU_FLOAT
// CHECK: "stablehlo.dot_general"{{.*}}tac.device = "GPU"
// CHECK: "stablehlo.maximum"{{.*}}tac.device = "GPU"
// CHECK: "stablehlo.reduce"
// CHECK-NEXT: ^bb0
// CHECK-NEXT: "stablehlo.add"(%{{.*}}, %{{.*}}) : (tensor<f32>
// CHECK-NEXT: "stablehlo.return"
// CHECK-NEXT: tac.device = "GPU"
// CHECK-NOT: func.func
func.func @calls(%x: tensor<4x4xf32>, %w: tensor<4x4xf32>) -> tensor<4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %1 = call @relu(%0) : (tensor<4x4xf32>) -> tensor<4x4xf32>
  %2 = stablehlo.reduce(%1 init: %zero) applies stablehlo.add across dimensions = [1] : (tensor<4x4xf32>, tensor<f32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
func.func private @relu(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %zeros = stablehlo.broadcast_in_dim %zero, dims = [] : (tensor<f32>) -> tensor<4x4xf32>
  %0 = stablehlo.maximum %x, %zeros : tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// -----

// The bodies of loops and branches are placed.
// CHECK-LABEL: func @bodies
// CHECK: "stablehlo.while"
// CHECK: "stablehlo.return"
// CHECK: call @func_{{.}}_CPU_FLOAT
// CHECK: "stablehlo.case"
// CHECK-NEXT: call @func_{{.}}_GPU_FLOAT
// CHECK-NEXT: "stablehlo.return"
// CHECK-NEXT: }, {
// CHECK-NEXT: call @func_{{.}}_GPU_FLOAT
func.func @bodies(%x: tensor<4xf32>, %go: tensor<i1>, %which: tensor<i32>) -> tensor<4xf32> {
  %0 = stablehlo.while(%y = %x) : tensor<4xf32> cond {
    stablehlo.return %go : tensor<i1>
  } do {
    %1 = "stablehlo.case"(%which) ({
      %2 = stablehlo.tanh %y : tensor<4xf32>
      stablehlo.return %2 : tensor<4xf32>
    }, {
      %2 = stablehlo.add %x, %y : tensor<4xf32>
      stablehlo.return %2 : tensor<4xf32>
    }) : (tensor<i32>) -> tensor<4xf32>
    stablehlo.return %1 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// Tokens pass from piece to piece, in their order.
// CHECK-LABEL: func @tokens
// CHECK: func private @func_0_GPU_FLOAT
// CHECK: func private @func_1_CPU_FLOAT
// CHECK-NEXT: %[[FIRST:.*]] = "stablehlo.outfeed"
// CHECK-NEXT: "stablehlo.infeed"(%[[FIRST]])
// CHECK: func private @func_2_GPU_FLOAT
func.func @tokens(%x: tensor<4xf32>, %t: !stablehlo.token) -> (tensor<4xf32>, !stablehlo.token) {
  %0 = stablehlo.tanh %x : tensor<4xf32>
  %1 = "stablehlo.outfeed"(%0, %t) : (tensor<4xf32>, !stablehlo.token) -> !stablehlo.token
  %2:2 = "stablehlo.infeed"(%1) : (!stablehlo.token) -> (tensor<4xf32>, !stablehlo.token)
  %3 = stablehlo.tanh %2#0 : tensor<4xf32>
  return %3, %2#1 : tensor<4xf32>, !stablehlo.token
}

// -----

// A composite goes where all of its body can, and that body is left as it is.
// CHECK-LABEL: func @composites
// CHECK: func private @smooth
// CHECK-NEXT: "stablehlo.tanh"(%arg0) :
// CHECK: func private @func_0_GPU_FLOAT{{.*}}tac.cost = 1.500000e+01
// CHECK-NEXT: name = "my.smooth"
// CHECK: func private @func_1_CPU_FLOAT{{.*}}tac.cost = 2.000000e+02
// CHECK-NEXT: name = "my.odd"
func.func @composites(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.composite "my.smooth" %x {decomposition = @smooth} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.composite "my.odd" %0 {decomposition = @odd} : (tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}
func.func private @smooth(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.tanh %x : tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @odd(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = stablehlo.composite "my.smooth" %x {decomposition = @smooth} : (tensor<4xf32>) -> tensor<4xf32>
  %1 = stablehlo.cbrt %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// CHECK-LABEL: func @shapes
// CHECK: "shape.shape_of"(%arg0) {{.*}} : (tensor<?xf32>) -> tensor<1xindex>
// CHECK: "tensor.extract"{{.*}} : (tensor<1xindex>, index) -> index
// CHECK: "tensor.dim"{{.*}} : (tensor<?xf32>, index) -> index
// CHECK: "tensor.from_elements"{{.*}} : (index, index) -> tensor<2xindex>
// CHECK: "tensor.cast"{{.*}} : (tensor<?x?xf32>) -> tensor<?x4xf32>
func.func @shapes(%x: tensor<?xf32>) -> tensor<?x4xf32> {
  %first = arith.constant 0 : index
  %0 = shape.shape_of %x : tensor<?xf32> -> tensor<1xindex>
  %1 = tensor.extract %0[%first] : tensor<1xindex>
  %2 = tensor.dim %x, %first : tensor<?xf32>
  %3 = tensor.from_elements %1, %2 : tensor<2xindex>
  %4 = stablehlo.dynamic_broadcast_in_dim %x, %3, dims = [0] : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %5 = tensor.cast %4 : tensor<?x?xf32> to tensor<?x4xf32>
  return %5 : tensor<?x4xf32>
}

// -----

// CHECK-LABEL: func @quantized_constant
// CHECK-NEXT: "stablehlo.constant"() <{value = dense<1> : tensor<2xi8>}> : () -> tensor<2x!quant
func.func @quantized_constant() {
  %0 = stablehlo.constant() <{value = dense<1> : tensor<2xi8>}> : () -> tensor<2x!quant.uniform<i8:f32, 0.5>>
  return
}

// -----

// A recursive call stays a call.
// CHECK-LABEL: func @recursion
// CHECK: func private @again
// CHECK: call @again
func.func @recursion(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @again(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func private @again(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = call @again(%x) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
