// Each short form reads into what the generic form holds. tests/e2e/test_jax.py also has JAX read
// this file and the result, and compares the two.
// RUN: tac-opt %s | tac-opt --emit-bytecode | tac-opt | FileCheck %s

!m = tensor<4x4xf32>
!s = tensor<f32>
!i = tensor<i32>
!z = tensor<4x4xcomplex<f32>>

// CHECK-LABEL: @signatures
func.func @signatures(%m: !m, %s: !s, %p: tensor<i1>, %t: !stablehlo.token) {
  // CHECK: stablehlo.constant {note} dense<1> : tensor<i32>
  %0 = stablehlo.constant {note} dense<1> : !i
  // CHECK: stablehlo.constant dense<1> : tensor<2xi8>
  %1 = stablehlo.constant() <{value = dense<1> : tensor<2xi8>}> : () -> tensor<2xi8>
  // CHECK: "stablehlo.clamp"(%arg1, %arg0, %arg1) : (tensor<f32>, tensor<4x4xf32>, tensor<f32>)
  %2 = stablehlo.clamp %s, %m, %s : (!s, !m, !s) -> !m
  // CHECK: "stablehlo.select"(%arg2, %arg0, %arg0) : (tensor<i1>, tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %3 = stablehlo.select %p, %m, %m : tensor<i1>, !m
  // CHECK: "stablehlo.complex"(%arg0, %arg0) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xcomplex<f32>>
  %4 = stablehlo.complex %m, %m : !z
  // CHECK: "stablehlo.tuple"(%arg0, %arg1) : (tensor<4x4xf32>, tensor<f32>) -> tuple<
  %5 = stablehlo.tuple %m, %s : tuple<!m, !s>
  // CHECK: "stablehlo.get_tuple_element"({{.*}}) {index = 1 : i32}
  %6 = stablehlo.get_tuple_element %5[1] : (tuple<!m, !s>) -> !s
  // CHECK: "stablehlo.optimization_barrier"(%arg0, %arg1) {note} : {{.*}} -> (tensor<4x4xf32>, tensor<f32>)
  %7:2 = stablehlo.optimization_barrier {note} %m, %s : !m, !s
  stablehlo.optimization_barrier()
  // CHECK: "stablehlo.create_token"() : () -> !stablehlo.token
  %8 = stablehlo.create_token : !stablehlo.token
  %9 = stablehlo.after_all %t, %8 : !stablehlo.token
  %10 = stablehlo.partition_id : tensor<ui32>
  // CHECK: "chlo.next_after"(%arg0, %arg0) : (tensor<4x4xf32>, tensor<4x4xf32>) -> tensor<4x4xf32>
  %11 = chlo.next_after %m, %m : !m, !m -> !m
  %12 = chlo.broadcast_add %m, %s {broadcast_dimensions = array<i64>} : (!m, !s) -> !m
  // CHECK: "chlo.top_k"(%arg0) {k = 2 : i64}
  %13:2 = chlo.top_k(%m, k = 2) : !m -> (tensor<4x2xf32>, tensor<4x2xi32>)
  %14 = chlo.constant dense<1.0> : !s
  return
}

// CHECK-LABEL: @clauses
func.func @clauses(%m: !m, %s: !s, %i: !i, %z: !z, %n: tensor<2xi32>, %k: tensor<2xui64>) {
  // CHECK: compare_type = #stablehlo<comparison_type FLOAT>, comparison_direction = #stablehlo<comparison_direction GT>
  %0 = stablehlo.compare GT, %m, %m, FLOAT : (!m, !m) -> tensor<4x4xi1>
  %1 = stablehlo.compare EQ, %m, %m : (!m, !m) -> tensor<4x4xi1>
  // CHECK: limit_indices = array<i64: 4, 3>, start_indices = array<i64: 0, 1>, strides = array<i64: 2, 1>
  %2 = stablehlo.slice %m [0:4:2, 1:3] : (!m) -> tensor<2x2xf32>
  // CHECK: edge_padding_high = array<i64: 0, -1>, edge_padding_low = array<i64: 1, 0>, interior_padding = array<i64: 0, 1>
  %3 = stablehlo.pad %m, %s, low = [1, 0], high = [0, -1], interior = [0, 1] : (!m, !s) -> tensor<5x6xf32>
  // CHECK: "stablehlo.dynamic_slice"(%arg0, %arg2, %arg2) {slice_sizes = array<i64: 1, 4>}
  %4 = stablehlo.dynamic_slice %m, %i, %i, sizes = [1, 4] : (!m, !i, !i) -> tensor<1x4xf32>
  // CHECK: exponent_bits = 5 : i32, mantissa_bits = 10 : i32
  %5 = stablehlo.reduce_precision %m, format = e5m10 : !m
  // CHECK: fft_length = array<i64: 4>, fft_type = #stablehlo<fft_type IFFT>
  %6 = stablehlo.fft %z, type = IFFT, length = [4] : (!z) -> !z
  // CHECK: "stablehlo.custom_call"(%arg0) {call_target_name = "my target", has_side_effect = true}
  %7 = stablehlo.custom_call @"my target"(%m) {has_side_effect = true} : (!m) -> !m
  stablehlo.custom_call @nothing() : () -> ()
  // CHECK: "stablehlo.composite"(%arg0) {decomposition = @same, name = "my.same"}
  %8 = stablehlo.composite "my.same" %m {decomposition = @same} : (!m) -> !m
  %9 = stablehlo.broadcast %s, sizes = [4, 4] : (!s) -> !m
  %10 = stablehlo.broadcast_in_dim %s, dims = [] : (!s) -> !m
  %11 = stablehlo.dynamic_broadcast_in_dim %s, %n, dims = [] : (!s, tensor<2xi32>) -> tensor<?x?xf32>
  %12 = stablehlo.cholesky %m, lower = true : !m
  %13 = stablehlo.concatenate %m, %m, dim = 1 : (!m, !m) -> tensor<4x8xf32>
  %14 = stablehlo.get_dimension_size %m, dim = 0 : (!m) -> !i
  %15 = stablehlo.set_dimension_size %m, %i, dim = 0 : (!m, !i) -> tensor<?x4xf32, #stablehlo.bounds<4, ?>>
  %16 = stablehlo.iota dim = 1 : !m
  %17 = stablehlo.dynamic_iota %n, dim = 0 : (tensor<2xi32>) -> tensor<?x?xf32>
  %18 = stablehlo.dynamic_reshape %m, %n : (!m, tensor<2xi32>) -> tensor<?x?xf32>
  %19 = stablehlo.real_dynamic_slice %m, %n, %n, %n : (!m, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %20 = stablehlo.dynamic_pad %m, %s, %n, %n, %n : (!m, !s, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<?x?xf32>
  %21 = stablehlo.reverse %m, dims = [0] : !m
  %22 = stablehlo.transpose %m, dims = [1, 0] : (!m) -> !m
  %23 = stablehlo.rng %s, %s, %n, distribution = NORMAL : (!s, !s, tensor<2xi32>) -> !m
  %24:2 = stablehlo.rng_bit_generator %k, algorithm = PHILOX : (tensor<2xui64>) -> (tensor<2xui64>, tensor<4xui32>)
  return
}

func.func private @same(%m: !m) -> !m {
  return %m : !m
}

// CHECK-LABEL: @products
func.func @products(%m: !m, %x: tensor<1x3x8x8xf32>, %w: tensor<4x3x3x3xf32>) {
  // CHECK: dimension_numbers = #stablehlo.conv<[b, f, 0, 1]x[o, i, 0, 1]->[b, 0, 1, f]>
  // CHECK-SAME: padding = dense<{{\[}}[0, 1], [1, 0]]> : tensor<2x2xi64>
  // CHECK-SAME: window_reversal = array<i1: false, true>, window_strides = array<i64: 2, 2>
  %0 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, 0, 1, f],
      window = {stride = [2, 2], pad = [[0, 1], [1, 0]], lhs_dilate = [1, 1], rhs_dilate = [1, 1], reverse = [0, 1]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<1x4x4x4xf32>
  %1 = stablehlo.convolution(%x, %w) dim_numbers = [b, f, 0, 1]x[o, i, 0, 1]->[b, f, 0, 1], window = {}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x3x8x8xf32>, tensor<4x3x3x3xf32>) -> tensor<1x4x6x6xf32>
  // CHECK: #stablehlo.dot<lhs_batching_dimensions = [0], rhs_batching_dimensions = [1], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>
  // CHECK-SAME: precision_config = [#stablehlo<precision DEFAULT>, #stablehlo<precision HIGH>]
  %2 = stablehlo.dot_general %m, %m, batching_dims = [0] x [1], contracting_dims = [1] x [0],
      precision = [DEFAULT, HIGH] : (!m, !m) -> tensor<4xf32>
  // CHECK: algorithm = #stablehlo.dot_algorithm<lhs_precision_type = tf32,
  %3 = stablehlo.dot_general %m, %m, contracting_dims = [] x [],
      algorithm = <lhs_precision_type = tf32, rhs_precision_type = tf32, accumulation_type = f32, lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = 1, allow_imprecise_accumulation = false>
      : (!m, !m) -> tensor<4x4x4x4xf32>
  %4 = stablehlo.dot %m, %m, precision = [HIGHEST, HIGHEST] : (!m, !m) -> !m
  %5 = stablehlo.dot %m, %m : (!m, !m) -> !m
  %6 = stablehlo.einsum %m, %m, config = "ab,bc->ac" : (!m, !m) -> !m
  return
}

// CHECK-LABEL: @regions
func.func @regions(%m: !m, %s: !s, %i: !i, %n: tensor<4x4xi32>) {
  // CHECK: "stablehlo.reduce"(%arg0, %arg1) ({
  // CHECK-NEXT: ^bb0(%[[A:.*]]: tensor<f32>, %[[B:.*]]: tensor<f32>):
  // CHECK-NEXT: %[[MAX:.*]] = "stablehlo.maximum"(%[[A]], %[[B]])
  // CHECK-NEXT: "stablehlo.return"(%[[MAX]])
  // CHECK-NEXT: }) {dimensions = array<i64: 1>, note}
  %0 = stablehlo.reduce(%m init: %s) applies stablehlo.maximum across dimensions = [1] {note}
      : (!m, !s) -> tensor<4xf32> loc("largest")
  // CHECK: "stablehlo.reduce"(%arg0, %arg3, %arg1, %arg2) ({
  // CHECK-NEXT: ^bb0(%[[A:.*]]: tensor<f32>, %{{.*}}: tensor<i32>, %{{.*}}: tensor<f32>, %[[J:.*]]: tensor<i32>):
  // CHECK-NEXT: "stablehlo.return"(%[[A]], %[[J]])
  %1:2 = stablehlo.reduce(%m init: %s), (%n init: %i) across dimensions = [0]
      : (!m, tensor<4x4xi32>, !s, !i) -> (tensor<4xf32>, tensor<4xi32>)
    reducer(%a: !s loc(#later), %b: !s loc("b")) (%h: !i, %j: !i) {
    stablehlo.return %a, %j : !s, !i
  } loc(#later)
  // CHECK: "stablehlo.while"(%arg2, %arg0) ({
  // CHECK: }) {note} : (tensor<i32>, tensor<4x4xf32>) -> (tensor<i32>, tensor<4x4xf32>)
  %2:2 = stablehlo.while(%count = %i, %x = %m) : !i, !m attributes {note}
    cond {
    %go = stablehlo.compare LT, %count, %i : (!i, !i) -> tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return %count, %x : !i, !m
  }
  stablehlo.while() cond {
    %go = stablehlo.constant dense<false> : tensor<i1>
    stablehlo.return %go : tensor<i1>
  } do {
    stablehlo.return
  }
  return
}

// CHECK: "sdy.mesh"() {mesh = #sdy.mesh<["x"=1]>, sym_name = "grid"}
sdy.mesh @grid = <["x"=1]>

func.func @shardings(%m: !m) {
  // CHECK: sharding = #sdy.sharding<@grid, [{"x", ?}, {}]>
  %0 = sdy.sharding_constraint %m <@grid, [{"x", ?}, {}]> : !m
  %1 = sdy.manual_computation(%m) in_shardings=[<@grid, [{"x"}, {}]>] out_shardings=[<@grid, [{"x"}, {}]>]
      manual_axes={"x"} (%part: !m) {
    sdy.return %part : !m
  } : (!m) -> !m
  sdy.sharding_group %m group_id=1 : !m
  return
}

#later = loc("later")
