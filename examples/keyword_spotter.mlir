// A model too small to be worth a launch: every op stays on the CPU.

func.func @main(%features: tensor<1x490xf32>) -> tensor<1x12xf32>
    attributes {tf.entry_function = {inputs = "features", outputs = "scores"}} {
  %none = "tfl.no_value"() {value} : () -> none
  %w0 = arith.constant dense<0.01> : tensor<64x490xf32>
  %w1 = arith.constant dense<0.02> : tensor<12x64xf32>
  %hidden = "tfl.fully_connected"(%features, %w0, %none) {fused_activation_function = "RELU"}
      : (tensor<1x490xf32>, tensor<64x490xf32>, none) -> tensor<1x64xf32> loc("hidden")
  %logits = "tfl.fully_connected"(%hidden, %w1, %none) {fused_activation_function = "NONE"}
      : (tensor<1x64xf32>, tensor<12x64xf32>, none) -> tensor<1x12xf32> loc("logits")
  %scores = "tfl.softmax"(%logits) {beta = 1.0 : f32} : (tensor<1x12xf32>) -> tensor<1x12xf32>
  return %scores : tensor<1x12xf32>
}
