// The custom ops that something is known about. In a module each is a `tfl.custom` with this
// `custom_code`.

class KnownCustomOp<string customCode> : OpDeclaration<"custom:" # customCode, NAME> {
  let isCustom = true;
}
class Stateless { bit isStateless = true; }
class StockKernel { bit hasStockKernel = true; }
class Compiled { bit isCompiled = true; }

// LiteRT's built-in op resolver has these.
def CustomAudioSpectrogram : KnownCustomOp<"AudioSpectrogram">, StockKernel;
def CustomMfcc : KnownCustomOp<"Mfcc">, StockKernel;
def CustomNumericVerify : KnownCustomOp<"NumericVerify">, StockKernel;
def CustomDetectionPostProcess : KnownCustomOp<"TFLite_Detection_PostProcess">, Stateless,
    StockKernel;

// MediaPipe's ops. XNNPACK, which is LiteRT's default delegate, has the first three.
def CustomTransposeConv : KnownCustomOp<"Convolution2DTransposeBias">, Stateless, StockKernel,
    Work<"TRANSPOSED_CONVOLUTION", "filterPerInput<-1>">;
def CustomMaxPoolWithArgMax : KnownCustomOp<"MaxPoolingWithArgmax2D">, Stateless, StockKernel,
    Work<"POOL", "pooled">;
def CustomMaxUnpool : KnownCustomOp<"MaxUnpooling2D">, Stateless, StockKernel,
    Work<"RESIZE", "none">;
def CustomResampler : KnownCustomOp<"Resampler">, Stateless, Work<"RESIZE", "perOutput<8>">;

// What the compilers of LiteRT's NPU plugins, the Edge TPU and Arm's Vela leave for a network.
def CustomDispatch : KnownCustomOp<"DISPATCH_OP">, Compiled;
def CustomEdgeTpu : KnownCustomOp<"edgetpu-custom-op">, Compiled;
def CustomEthosU : KnownCustomOp<"ethos-u">, Compiled;
