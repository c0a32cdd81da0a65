// A small model that uses many parts of the .tflite format.

!t = tensor<?x4xf32>
!q = tensor<2x4x!quant.uniform<i8:f32:0, {0.5, 0.25}>>

module attributes {tfl.metadata = {note = "text"}} {
func.func @main(%x: !t {tf_saved_model.index_path = ["x"]}) -> (tensor<?x2xf32> {tf_saved_model.index_path = ["y"]})
    attributes {tf_saved_model.exported_names = ["serve"]} {
  %none = "tfl.no_value"() {value} : () -> none
  %w = "tfl.pseudo_qconst"() {qtype = !q, value = dense<1> : tensor<2x4xi8>} : () -> !q
  %sparse = "tfl.pseudo_sparse_const"() {
      value = dense<0.0> : tensor<4xf32>, compressed_data = dense<[1.0, 2.0]> : tensor<2xf32>,
      s_param = #tfl.sparsity_parameter<traversal_order = [0], block_map = [], dim_metadata =
          <format = SPARSE_CSR, dense_size = 0, segments = [0, 2], indices = [1, 3]>>} : () -> tensor<4xf32>
  %bias = "tfl.densify"(%sparse) : (tensor<4xf32>) -> tensor<4xf32>
  %a, %token = tfl.control_node controls "tfl.add"(%x, %bias) {fused_activation_function = "RELU"}
      : (!t, tensor<4xf32>) -> !t
  %words = "tfl.pseudo_const"() {value = dense<["a", "bc"]> : tensor<2x!tf_type.string>}
      : () -> tensor<2x!tf_type.string>
  %b, %next = tfl.control_node(%token) controls "tfl.custom"(%a, %words)
      {custom_code = "Odd", custom_option = #tfl<const_bytes : "0x0102">} : (!t, tensor<2x!tf_type.string>) -> !t
  %c = "stablehlo.composite"(%b) {name = "my.tanh", decomposition = @step, composite_attributes = {a = [1, 2.0]}}
      : (!t) -> !t
  %d = "tf.While"(%c) {cond = @more, body = @step} : (!t) -> !t
  %e = "tfl.while"(%d) ({
  ^bb0(%v: !t):
    %go = func.call @more(%v) : (!t) -> tensor<i1>
    "tfl.yield"(%go) : (tensor<i1>) -> ()
  }, {
  ^bb0(%v: !t):
    %state = "tfl.pseudo_const"() {value = dense<0.0> : tensor<1x4xf32>} : () -> tensor<1x4xf32>
    %m = arith.constant dense<0.5> : tensor<4x4xf32>
    %r = "tfl.rnn"(%v, %m, %m, %none, %state) {fused_activation_function = "TANH"}
        : (!t, tensor<4x4xf32>, tensor<4x4xf32>, none, tensor<1x4xf32>) -> !t
    "tfl.yield"(%r) : (!t) -> ()
  }) : (!t) -> !t
  %shape = "tfl.shape"(%e) : (!t) -> tensor<2xi32>
  %f = "tfl.reshape"(%e, %shape) : (!t, tensor<2xi32>) -> !t
  %y = "tfl.fully_connected"(%f, %w, %none) {fused_activation_function = "NONE"}
      : (!t, !q, none) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}
func.func private @step(%x: !t) -> !t {
  %y = "tfl.tanh"(%x) : (!t) -> !t
  return %y : !t
}
func.func private @more(%x: !t) -> tensor<i1> {
  %no = arith.constant dense<false> : tensor<i1>
  return %no : tensor<i1>
}
}
