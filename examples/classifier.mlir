// An image classifier that is fastest on three devices. The float stem goes to the GPU, and the
// 8-bit body to the DSP. Neither has a kernel for the top-k at the end, and the CPU also keeps
// the cheap ops before it, because a transfer would cost more than they do. Weights are made up.

!act = !quant.uniform<i8:f32, 0.05:-128>
!weight = !quant.uniform<i8<-127:127>:f32, 0.0005>
!bias = !quant.uniform<i32:f32, 0.000025>

func.func @main(%image: tensor<1x224x224x3xf32>) -> (tensor<1x5xf32>, tensor<1x5xi32>)
    attributes {tf.entry_function = {inputs = "image", outputs = "scores,classes"}} {
  %w0 = arith.constant dense<0.01> : tensor<64x7x7x3xf32>
  %w1 = arith.constant dense<0.002> : tensor<128x3x3x64xf32>
  %b0 = arith.constant dense<0.0> : tensor<64xf32>
  %b1 = arith.constant dense<0.0> : tensor<128xf32>
  %stem0 = "tfl.conv_2d"(%image, %w0, %b0)
      {fused_activation_function = "RELU6", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}
      : (tensor<1x224x224x3xf32>, tensor<64x7x7x3xf32>, tensor<64xf32>)
      -> tensor<1x112x112x64xf32> loc("stem/conv0")
  %stem1 = "tfl.conv_2d"(%stem0, %w1, %b1)
      {fused_activation_function = "RELU6", padding = "SAME", stride_h = 2 : i32, stride_w = 2 : i32}
      : (tensor<1x112x112x64xf32>, tensor<128x3x3x64xf32>, tensor<128xf32>)
      -> tensor<1x56x56x128xf32> loc("stem/conv1")
  %pooled = "tfl.max_pool_2d"(%stem1)
      {filter_height = 2 : i32, filter_width = 2 : i32, fused_activation_function = "NONE",
       padding = "VALID", stride_h = 2 : i32, stride_w = 2 : i32}
      : (tensor<1x56x56x128xf32>) -> tensor<1x28x28x128xf32> loc("stem/pool")
  %narrow = "tfl.quantize"(%pooled) {qtype = tensor<1x28x28x128x!act>}
      : (tensor<1x28x28x128xf32>) -> tensor<1x28x28x128x!act> loc("stem/quantize")

  %w2 = "tfl.pseudo_qconst"() {qtype = tensor<256x5x5x128x!weight>, value = dense<1> : tensor<256x5x5x128xi8>}
      : () -> tensor<256x5x5x128x!weight>
  %w3 = "tfl.pseudo_qconst"() {qtype = tensor<256x5x5x256x!weight>, value = dense<1> : tensor<256x5x5x256xi8>}
      : () -> tensor<256x5x5x256x!weight>
  %b2 = "tfl.pseudo_qconst"() {qtype = tensor<256x!bias>, value = dense<0> : tensor<256xi32>}
      : () -> tensor<256x!bias>
  %body0 = "tfl.conv_2d"(%narrow, %w2, %b2)
      {fused_activation_function = "RELU", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32}
      : (tensor<1x28x28x128x!act>, tensor<256x5x5x128x!weight>, tensor<256x!bias>)
      -> tensor<1x28x28x256x!act> loc("body/conv0")
  %body1 = "tfl.conv_2d"(%body0, %w3, %b2)
      {fused_activation_function = "RELU", padding = "SAME", stride_h = 1 : i32, stride_w = 1 : i32}
      : (tensor<1x28x28x256x!act>, tensor<256x5x5x256x!weight>, tensor<256x!bias>)
      -> tensor<1x28x28x256x!act> loc("body/conv1")
  %axes = arith.constant dense<[1, 2]> : tensor<2xi32>
  %mean = "tfl.mean"(%body1, %axes) {keep_dims = false}
      : (tensor<1x28x28x256x!act>, tensor<2xi32>) -> tensor<1x256x!act> loc("body/mean")

  %logits = "tfl.dequantize"(%mean) : (tensor<1x256x!act>) -> tensor<1x256xf32> loc("head/logits")
  %softmax = "tfl.softmax"(%logits) {beta = 1.0 : f32}
      : (tensor<1x256xf32>) -> tensor<1x256xf32> loc("head/softmax")
  %k = arith.constant dense<5> : tensor<i32>
  %scores, %classes = "tfl.topk_v2"(%softmax, %k)
      : (tensor<1x256xf32>, tensor<i32>) -> (tensor<1x5xf32>, tensor<1x5xi32>) loc("head/top5")
  return %scores, %classes : tensor<1x5xf32>, tensor<1x5xi32>
}
