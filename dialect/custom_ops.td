// The custom ops of LiteRT and MediaPipe that are known to keep no state. In a module each is a
// `tfl.custom` with this `custom_code`.

class KnownCustomOp<string customCode>
    : OpDeclaration<"custom:" # customCode, NAME> {
  let isCustom = true;
  let isStateless = true;
}

def CustomTransposeConv : KnownCustomOp<"Convolution2DTransposeBias">,
    Work<"TRANSPOSED_CONVOLUTION", "filterPerInput<-1>">;
def CustomMaxPoolWithArgMax : KnownCustomOp<"MaxPoolingWithArgmax2D">, Work<"POOL", "pooled">;
def CustomMaxUnpool : KnownCustomOp<"MaxUnpooling2D">, Work<"RESIZE", "none">;
def CustomResampler : KnownCustomOp<"Resampler">, Work<"RESIZE", "perOutput<8>">;
def CustomDetectionPostProcess : KnownCustomOp<"TFLite_Detection_PostProcess">;
