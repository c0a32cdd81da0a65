// RUN: tac-opt %s -tac-rewrite=rewrites=reduce_rank | FileCheck %s

// CHECK-LABEL: @elementwise(
// CHECK: tfl.reshape{{.*}} tensor<2x12x5x6xf32>{{$}}
// CHECK: tfl.tanh{{.*}} tensor<2x12x5x6xf32>{{$}}
// CHECK: tfl.reshape{{.*}} tensor<2x3x4x5x6xf32>{{$}}
func.func @elementwise(%a: tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32> {
  %r = "tfl.tanh"(%a) : (tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x5x6xf32>
  return %r : tensor<2x3x4x5x6xf32>
}

// CHECK-LABEL: @transpose(
// CHECK: dense<[0, 1, 3, 2]>
// CHECK: tfl.reshape{{.*}} tensor<1x24x5x6xf32>{{$}}
// CHECK: tfl.transpose{{.*}} tensor<1x24x6x5xf32>{{$}}
func.func @transpose(%a: tensor<2x3x4x5x6xf32>) -> tensor<2x3x4x6x5xf32> {
  %b = arith.constant dense<[0, 1, 2, 4, 3]> : tensor<5xi32>
  %r = "tfl.transpose"(%a, %b) : (tensor<2x3x4x5x6xf32>, tensor<5xi32>) -> tensor<2x3x4x6x5xf32>
  return %r : tensor<2x3x4x6x5xf32>
}

// No two axes stay neighbours, so none can be merged.
// CHECK-LABEL: @reversed(
// CHECK: tfl.transpose
// CHECK-NEXT: return
func.func @reversed(%a: tensor<2x3x4x5x6xf32>) -> tensor<6x5x4x3x2xf32> {
  %b = arith.constant dense<[4, 3, 2, 1, 0]> : tensor<5xi32>
  %r = "tfl.transpose"(%a, %b) : (tensor<2x3x4x5x6xf32>, tensor<5xi32>) -> tensor<6x5x4x3x2xf32>
  return %r : tensor<6x5x4x3x2xf32>
}
