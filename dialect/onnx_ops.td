// The ops of ONNX. The record OnnxConv declares `onnx.Conv`, and MsGelu `onnx.com.microsoft.Gelu`.
// `infer` is a rule of onnx/rules.h. The other arguments are those of `Decomposed`.

class Inferred<string infer> { string inferenceRule = infer; }
class Onnx<string infer, string rule, list<OpDeclaration> ops = []>
    : Decomposed<"onnx." # !substr(NAME, 4), rule, ops>, Inferred<infer>;
class Microsoft<string infer, string rule, list<OpDeclaration> ops = []>
    : Decomposed<"onnx.com.microsoft." # !substr(NAME, 2), rule, ops>, Inferred<infer>;
class OnnxUnary<list<OpDeclaration> ops> : Onnx<"sameShape", "elementwise", ops>;

// Constants, control flow and structure. The names in lower case are not ONNX's own.
def OnnxInitializer : ForeignOp<"onnx.initializer">, Literal, Inferred<"literal">;
def OnnxNoValue : ForeignOp<"onnx.no_value">, Literal;
def OnnxYield : ForeignOp<"onnx.yield">;
def OnnxCall : ForeignOp<"onnx.call">, Scope, Inferred<"call">;
def OnnxConstant : ForeignOp<"onnx.Constant">, Literal, Inferred<"literal">;
def OnnxIf : ForeignOp<"onnx.If">, ControlFlow, Inferred<"branch">;
def OnnxLoop : ForeignOp<"onnx.Loop">, Loop, Inferred<"loop">;
def OnnxScan : ForeignOp<"onnx.Scan">, Loop, Inferred<"scan">;
def OnnxIdentity : Onnx<"identity", "direct">;
def OnnxDropout : Onnx<"dropout", "direct">;

// Element-wise
def OnnxAbs : Onnx<"unary<magnitude>", "elementwise", [TFL_AbsOp]>;
def OnnxCeil : Onnx<"unary<roundUp>", "elementwise", [TFL_CeilOp]>;
def OnnxFloor : Onnx<"unary<roundDown>", "elementwise", [TFL_FloorOp]>;
def OnnxNeg : Onnx<"unary<negation>", "elementwise", [TFL_NegOp]>;
def OnnxNot : Onnx<"unary<isZero>", "elementwise", [TFL_LogicalNotOp]>;
def OnnxReciprocal : Onnx<"unary<reciprocal>", "elementwise", [TFL_DivOp]>;
def OnnxSqrt : Onnx<"unary<squareRoot>", "elementwise", [TFL_SqrtOp]>;
def OnnxCast : Onnx<"convert", "elementwise", [TFL_CastOp]>;
def OnnxCastLike : Onnx<"convert", "onOperands<elementwise, 0>", [TFL_CastOp]>;
def OnnxClip : Onnx<"clip", "elementwise", [TFL_Relu6Op]>, Similar;
def OnnxCos : OnnxUnary<[TFL_CosOp]>;
def OnnxElu : OnnxUnary<[TFL_EluOp]>;
def OnnxExp : OnnxUnary<[TFL_ExpOp]>;
def OnnxGelu : OnnxUnary<[TFL_GeluOp]>;
def OnnxHardSwish : OnnxUnary<[TFL_HardSwishOp]>;
def OnnxLeakyRelu : OnnxUnary<[TFL_LeakyReluOp]>;
def OnnxLog : OnnxUnary<[TFL_LogOp]>;
def OnnxPRelu : OnnxUnary<[TFL_PreluOp]>;
def OnnxRelu : OnnxUnary<[TFL_ReluOp]>;
def OnnxRound : OnnxUnary<[TFL_RoundOp]>;
def OnnxSigmoid : OnnxUnary<[TFL_LogisticOp]>;
def OnnxSign : OnnxUnary<[TFL_SignOp]>;
def OnnxSin : OnnxUnary<[TFL_SinOp]>;
def OnnxSoftplus : OnnxUnary<[TFL_ExpOp, TFL_AddOp, TFL_LogOp]>;
def OnnxSoftsign : OnnxUnary<[TFL_AbsOp, TFL_AddOp, TFL_DivOp]>;
def OnnxSwish : OnnxUnary<[TFL_LogisticOp, TFL_MulOp]>;
def OnnxMish : OnnxUnary<[TFL_ExpOp, TFL_AddOp, TFL_LogOp, TFL_TanhOp, TFL_MulOp]>;
def OnnxTan : OnnxUnary<[TFL_SinOp, TFL_CosOp, TFL_DivOp]>;
def OnnxTanh : OnnxUnary<[TFL_TanhOp]>;
def OnnxAcos : OnnxUnary<[TFL_Atan2Op]>, Similar;
def OnnxAcosh : OnnxUnary<[TFL_LogOp]>, Similar;
def OnnxAsin : OnnxUnary<[TFL_Atan2Op]>, Similar;
def OnnxAsinh : OnnxUnary<[TFL_LogOp]>, Similar;
def OnnxAtan : OnnxUnary<[TFL_Atan2Op]>, Similar;
def OnnxAtanh : OnnxUnary<[TFL_LogOp]>, Similar;
def OnnxBitwiseNot : OnnxUnary<[TFL_NegOp]>, Similar;
def OnnxCelu : OnnxUnary<[TFL_EluOp]>, Similar;
def OnnxCosh : OnnxUnary<[TFL_ExpOp]>, Similar;
def OnnxErf : OnnxUnary<[TFL_GeluOp]>, Similar;
def OnnxHardSigmoid : OnnxUnary<[TFL_HardSwishOp]>, Similar;
def OnnxSelu : OnnxUnary<[TFL_EluOp]>, Similar;
def OnnxShrink : OnnxUnary<[TFL_LeakyReluOp]>, Similar;
def OnnxSinh : OnnxUnary<[TFL_ExpOp]>, Similar;
def OnnxThresholdedRelu : OnnxUnary<[TFL_ReluOp]>, Similar;
def OnnxIsInf : Onnx<"predicate", "elementwise", [TFL_AbsOp]>, Similar;
def OnnxIsNaN : Onnx<"predicate", "elementwise", [TFL_AbsOp]>, Similar;
def OnnxAdd : Onnx<"broadcasting<sum>", "elementwise", [TFL_AddOp]>;
def OnnxAnd : Onnx<"broadcasting<product>", "elementwise", [TFL_LogicalAndOp]>;
def OnnxDiv : Onnx<"broadcasting<quotient>", "elementwise", [TFL_DivOp]>;
def OnnxMax : Onnx<"broadcasting<larger>", "elementwise", [TFL_MaximumOp]>;
def OnnxMean : Onnx<"broadcasting<notComputed>", "elementwise", [TFL_AddNOp, TFL_MulOp]>;
def OnnxMin : Onnx<"broadcasting<smaller>", "elementwise", [TFL_MinimumOp]>;
def OnnxMod : Onnx<"broadcasting<modulo>", "elementwise", [TFL_FloorModOp]>;
def OnnxMul : Onnx<"broadcasting<product>", "elementwise", [TFL_MulOp]>;
def OnnxOr : Onnx<"broadcasting<larger>", "elementwise", [TFL_LogicalOrOp]>;
def OnnxPow : Onnx<"broadcasting<power>", "onnxPower", [TFL_PowOp]>;
def OnnxSub : Onnx<"broadcasting<difference>", "elementwise", [TFL_SubOp]>;
def OnnxSum : Onnx<"broadcasting<sum>", "elementwise", [TFL_AddNOp]>;
def OnnxXor : Onnx<"broadcasting<difference>", "elementwise", [TFL_NotEqualOp]>;
def OnnxBitShift : Onnx<"broadcasting<notComputed>", "elementwise", [TFL_RightShiftOp]>, Similar;
def OnnxBitwiseAnd : Onnx<"broadcasting<notComputed>", "elementwise", [TFL_BitwiseXorOp]>, Similar;
def OnnxBitwiseOr : Onnx<"broadcasting<notComputed>", "elementwise", [TFL_BitwiseXorOp]>, Similar;
def OnnxBitwiseXor : Onnx<"broadcasting<notComputed>", "elementwise", [TFL_BitwiseXorOp]>;
def OnnxEqual : Onnx<"comparison<std::equal_to<>>", "elementwise", [TFL_EqualOp]>;
def OnnxGreater : Onnx<"comparison<std::greater<>>", "elementwise", [TFL_GreaterOp]>;
def OnnxGreaterOrEqual : Onnx<"comparison<std::greater_equal<>>", "elementwise",
    [TFL_GreaterEqualOp]>;
def OnnxLess : Onnx<"comparison<std::less<>>", "elementwise", [TFL_LessOp]>;
def OnnxLessOrEqual : Onnx<"comparison<std::less_equal<>>", "elementwise", [TFL_LessEqualOp]>;
def OnnxWhere : Onnx<"select", "elementwise", [TFL_SelectV2Op]>;
def MsBiasAdd : Microsoft<"sameShape", "elementwise", [TFL_AddOp, TFL_AddOp]>;
def MsBiasGelu : Microsoft<"sameShape", "elementwise", [TFL_AddOp, TFL_GeluOp]>;
def MsBiasSplitGelu : Microsoft<"halved", "elementwise", [TFL_AddOp, TFL_GeluOp, TFL_MulOp]>;
def MsFastGelu : Microsoft<"sameShape", "elementwise", [TFL_GeluOp]>;
def MsGelu : Microsoft<"sameShape", "elementwise", [TFL_GeluOp]>;
def MsQuickGelu : Microsoft<"sameShape", "elementwise", [TFL_LogisticOp, TFL_MulOp]>;

// Convolutions, pools and matrix products
def OnnxConv : Onnx<"convolution", "onnxConvolution", [TFL_Conv2DOp]>;
def OnnxConvTranspose : Onnx<"transposedConvolution", "onnxConvolution", [TFL_TransposeConvOp]>;
def OnnxDeformConv : Onnx<"convolution", "onnxConvolution", [TFL_Conv2DOp]>, Similar;
def MsFusedConv : Microsoft<"convolution", "onnxConvolution", [TFL_Conv2DOp]>;
def OnnxAveragePool : Onnx<"pool", "onnxPool", [TFL_AveragePool2DOp]>;
def OnnxLpPool : Onnx<"pool", "onnxPool", [TFL_L2Pool2DOp]>;
def OnnxMaxPool : Onnx<"pool", "onnxPool", [TFL_MaxPool2DOp]>;
def OnnxGlobalAveragePool : Onnx<"globalPool", "direct", [TFL_MeanOp]>;
def OnnxGlobalLpPool : Onnx<"globalPool", "direct", [TFL_SumOp]>, Similar;
def OnnxGlobalMaxPool : Onnx<"globalPool", "direct", [TFL_ReduceMaxOp]>;
def OnnxEinsum : Onnx<"einsum", "onnxEinsum", [TFL_FullyConnectedOp]>;
def OnnxGemm : Onnx<"matMul", "onnxMatMul", [TFL_FullyConnectedOp]>;
def OnnxMatMul : Onnx<"matMul", "onnxMatMul", [TFL_FullyConnectedOp]>;
def MsFusedGemm : Microsoft<"matMul", "onnxMatMul", [TFL_FullyConnectedOp]>;
def MsFusedMatMul : Microsoft<"matMul", "onnxMatMul", [TFL_FullyConnectedOp]>;
def OnnxGRU : Onnx<"recurrent", "onnxRecurrent", [TFL_UnidirectionalSequenceLstmOp]>, Similar;
def OnnxLSTM : Onnx<"recurrent", "onnxRecurrent", [TFL_UnidirectionalSequenceLstmOp]>, Similar;
def OnnxRNN : Onnx<"recurrent", "onnxRecurrent", [TFL_UnidirectionalSequenceRnnOp]>, Similar;
def OnnxDFT : Onnx<"fourier", "direct", [TFL_Rfft2dOp]>, Similar;
def OnnxSTFT : Onnx<"shortTimeFourier", "direct", [TFL_Rfft2dOp]>, Similar;

// Attention
defvar Rotation = [TFL_MulOp, TFL_MulOp, TFL_AddOp];
def OnnxAttention : Onnx<"attention", "onnxAttention">, Similar;
def OnnxRotaryEmbedding : Onnx<"sameShape", "onOperands<elementwise, 0>", Rotation>, Similar;
def MsAttention : Microsoft<"projectedAttention<4>", "onnxProjectedAttention">, Similar;
def MsGroupQueryAttention : Microsoft<"groupQueryAttention", "onnxAttention">, Similar;
def MsMultiHeadAttention : Microsoft<"multiHeadAttention", "onnxAttention">, Similar;
def MsRotaryEmbedding : Microsoft<"sameShape", "onOperands<elementwise, 0>", Rotation>, Similar;

// Reductions and normalizations
defvar Standardizing = [TFL_MeanOp, TFL_SquaredDifferenceOp, TFL_MeanOp, TFL_SubOp, TFL_MulOp,
    TFL_AddOp];
defvar RootMeanSquare = [TFL_SquareOp, TFL_MeanOp, TFL_MulOp, TFL_MulOp];
def OnnxArgMax : Onnx<"argReduction", "direct", [TFL_ArgMaxOp]>;
def OnnxArgMin : Onnx<"argReduction", "direct", [TFL_ArgMinOp]>;
def OnnxReduceL1 : Onnx<"reduction<notComputed>", "direct", [TFL_SumOp]>, Similar;
def OnnxReduceL2 : Onnx<"reduction<notComputed>", "direct", [TFL_L2NormalizationOp]>, Similar;
def OnnxReduceLogSum : Onnx<"reduction<notComputed>", "direct", [TFL_SumOp]>, Similar;
def OnnxReduceLogSumExp : Onnx<"reduction<notComputed>", "direct", [TFL_SoftmaxOp]>, Similar;
def OnnxReduceMax : Onnx<"reduction<larger>", "direct", [TFL_ReduceMaxOp]>;
def OnnxReduceMean : Onnx<"reduction<notComputed>", "direct", [TFL_MeanOp]>;
def OnnxReduceMin : Onnx<"reduction<smaller>", "direct", [TFL_ReduceMinOp]>;
def OnnxReduceProd : Onnx<"reduction<product>", "direct", [TFL_ReduceProdOp]>;
def OnnxReduceSum : Onnx<"reduction<sum>", "direct", [TFL_SumOp]>;
def OnnxReduceSumSquare : Onnx<"reduction<notComputed>", "direct", [TFL_SumOp]>, Similar;
def OnnxCumSum : Onnx<"sameShape", "direct", [TFL_CumsumOp]>;
def OnnxHardmax : Onnx<"sameShape", "direct", [TFL_ArgMaxOp]>, Similar;
def OnnxLogSoftmax : Onnx<"sameShape", "direct", [TFL_LogSoftmaxOp]>;
def OnnxSoftmax : Onnx<"sameShape", "direct", [TFL_SoftmaxOp]>;
def MsBiasSoftmax : Microsoft<"sameShape", "direct", [TFL_SoftmaxOp]>, Similar;
def OnnxLpNormalization : Onnx<"sameShape", "direct", [TFL_L2NormalizationOp]>, Similar;
def OnnxLRN : Onnx<"sameShape", "direct", [TFL_LocalResponseNormalizationOp]>, Similar;
def OnnxBatchNormalization : Onnx<"batchNormalization", "perChannel", [TFL_MulOp, TFL_AddOp]>;
def OnnxGroupNormalization : Onnx<"sameShape", "onnxNormalize", Standardizing>, Similar;
def OnnxInstanceNormalization : Onnx<"sameShape", "onnxNormalize", Standardizing>, Similar;
def OnnxLayerNormalization : Onnx<"layerNormalization", "onnxNormalize", Standardizing>, Similar;
def OnnxMeanVarianceNormalization : Onnx<"sameShape", "onnxNormalize", Standardizing>, Similar;
def OnnxRMSNormalization : Onnx<"layerNormalization", "onnxNormalize", RootMeanSquare>, Similar;
def OnnxSimplifiedLayerNormalization : Onnx<"layerNormalization", "onnxNormalize", RootMeanSquare>,
    Similar;
def MsEmbedLayerNormalization : Microsoft<"embedding", "onnxNormalize",
    [TFL_GatherOp, TFL_AddOp] # Standardizing>, Similar;
def MsGroupNorm : Microsoft<"sameShape", "onnxNormalize", Standardizing>, Similar;
def MsSkipGroupNorm : Microsoft<"sameShape", "onnxNormalize", [TFL_AddOp] # Standardizing>, Similar;
def MsSkipLayerNormalization : Microsoft<"layerNormalization", "onnxNormalize",
    [TFL_AddOp] # Standardizing>, Similar;
def MsSkipSimplifiedLayerNormalization : Microsoft<"layerNormalization", "onnxNormalize",
    [TFL_AddOp] # RootMeanSquare>, Similar;
def OnnxNonMaxSuppression : Onnx<"suppression", "direct", [TFL_TopkV2Op]>, Similar;
def OnnxNonZero : Onnx<"nonZero", "direct", [TFL_WhereOp]>;
def OnnxTopK : Onnx<"topK", "direct", [TFL_TopkV2Op]>;
def OnnxUnique : Onnx<"unique", "direct", [TFL_UniqueOp]>;

// Shapes and data movement
def OnnxShape : Onnx<"shapeOf", "direct", [TFL_ShapeOp]>;
def OnnxSize : Onnx<"sizeOf", "direct", [TFL_RankOp]>, Similar;
def OnnxFlatten : Onnx<"flatten", "direct", [TFL_ReshapeOp]>;
def OnnxReshape : Onnx<"reshape", "direct", [TFL_ReshapeOp]>;
def OnnxSqueeze : Onnx<"squeeze", "direct", [TFL_SqueezeOp]>;
def OnnxUnsqueeze : Onnx<"unsqueeze", "direct", [TFL_ExpandDimsOp]>;
def OnnxCompress : Onnx<"compress", "direct", [TFL_GatherOp]>, Similar;
def OnnxConcat : Onnx<"concatenate", "direct", [TFL_ConcatenationOp]>;
def OnnxConstantOfShape : Onnx<"fill", "direct", [TFL_FillOp]>;
def OnnxDepthToSpace : Onnx<"depthToSpace", "direct", [TFL_DepthToSpaceOp]>;
def OnnxExpand : Onnx<"expand", "direct", [TFL_BroadcastToOp]>;
def OnnxEyeLike : Onnx<"generatedLike", "direct", [TFL_ZerosLikeOp]>, Similar;
def OnnxGather : Onnx<"gather", "direct", [TFL_GatherOp]>;
def OnnxGatherElements : Onnx<"gatherElements", "direct", [TFL_GatherNdOp]>, Similar;
def OnnxGatherND : Onnx<"gatherNd", "direct", [TFL_GatherNdOp]>;
def OnnxGridSample : Onnx<"gridSample", "direct", [TFL_ResizeBilinearOp]>, Similar;
def OnnxOneHot : Onnx<"oneHot", "direct", [TFL_OneHotOp]>;
def OnnxPad : Onnx<"pad", "direct", [TFL_PadOp]>;
def OnnxRange : Onnx<"range", "direct", [TFL_RangeOp]>;
def OnnxResize : Onnx<"resize", "onnxResize">;
def OnnxReverseSequence : Onnx<"sameShape", "direct", [TFL_ReverseSequenceOp]>;
def OnnxRoiAlign : Onnx<"regionPool", "direct", [TFL_ResizeBilinearOp]>, Similar;
def OnnxScatter : Onnx<"sameShape", "direct", [TFL_ScatterNdOp]>, Similar;
def OnnxScatterElements : Onnx<"sameShape", "direct", [TFL_ScatterNdOp]>, Similar;
def OnnxScatterND : Onnx<"sameShape", "direct", [TFL_ScatterNdOp]>, Similar;
def OnnxSlice : Onnx<"slice", "direct", [TFL_SliceOp]>;
def OnnxSpaceToDepth : Onnx<"spaceToDepth", "direct", [TFL_SpaceToDepthOp]>;
def OnnxSplit : Onnx<"split", "direct", [TFL_SplitVOp]>;
def OnnxTensorScatter : Onnx<"sameShape", "direct", [TFL_DynamicUpdateSliceOp]>, Similar;
def OnnxTile : Onnx<"tile", "direct", [TFL_TileOp]>;
def OnnxTranspose : Onnx<"transpose", "direct", [TFL_TransposeOp]>;
def OnnxTrilu : Onnx<"sameShape", "direct", [TFL_MatrixSetDiagOp]>, Similar;
def OnnxUpsample : Onnx<"resize", "onnxResize">;

// Sequences
def OnnxConcatFromSequence : Onnx<"joinSequence", "direct", [TFL_ConcatenationOp]>, Similar;
def OnnxSequenceAt : Onnx<"itemOfSequence", "direct", [TFL_GatherOp]>, Similar;
def OnnxSequenceConstruct : Onnx<"makeSequence", "direct", [TFL_PackOp]>, Similar;
def OnnxSequenceEmpty : Onnx<"makeSequence", "direct">, Similar;
def OnnxSequenceErase : Onnx<"identity", "direct">, Similar;
def OnnxSequenceInsert : Onnx<"extendSequence", "direct", [TFL_PackOp]>, Similar;
def OnnxSequenceLength : Onnx<"lengthOfSequence", "direct", [TFL_RankOp]>, Similar;
def OnnxSplitToSequence : Onnx<"splitToSequence", "direct", [TFL_UnpackOp]>, Similar;

// Random numbers
def OnnxBernoulli : Onnx<"generatedLike", "direct", [TFL_RandomUniformOp]>, Similar, HasEffects;
def OnnxRandomNormal : Onnx<"generated", "direct", [TFL_RandomStandardNormalOp]>, HasEffects;
def OnnxRandomNormalLike : Onnx<"generatedLike", "direct", [TFL_RandomStandardNormalOp]>, Similar,
    HasEffects;
def OnnxRandomUniform : Onnx<"generated", "direct", [TFL_RandomUniformOp]>, HasEffects;
def OnnxRandomUniformLike : Onnx<"generatedLike", "direct", [TFL_RandomUniformOp]>, Similar,
    HasEffects;

// Quantization. `quantized<rule, Z, A, B>` applies the rule to the operands A and B, and gives the
// result the type of operand Z.
def OnnxQuantizeLinear : Onnx<"quantize", "direct", [TFL_QuantizeOp]>;
def OnnxDequantizeLinear : Onnx<"dequantize", "direct", [TFL_DequantizeOp]>;
def MsQuantizeLinear : Microsoft<"quantize", "direct", [TFL_QuantizeOp]>;
def MsDequantizeLinear : Microsoft<"dequantize", "direct", [TFL_DequantizeOp]>;
def OnnxDynamicQuantizeLinear : Onnx<"quantizeDynamically", "elementwise",
    [TFL_MaximumOp, TFL_MinimumOp, TFL_QuantizeOp]>, Similar;
def OnnxConvInteger : Onnx<"accumulated<convolution>", "onnxConvolution", [TFL_Conv2DOp]>;
def OnnxMatMulInteger : Onnx<"accumulated<matMul>", "onnxMatMul", [TFL_FullyConnectedOp]>;
def OnnxQLinearConv : Onnx<"quantized<convolution, 7, 0, 3>", "onOperands<onnxConvolution, 0, 3>",
    [TFL_Conv2DOp]>;
def OnnxQLinearMatMul : Onnx<"quantized<matMul, 7, 0, 3>", "onOperands<onnxMatMul, 0, 3>",
    [TFL_FullyConnectedOp]>;
def MsQGemm : Microsoft<"quantized<matMul, 8, 0, 3>", "onOperands<onnxMatMul, 0, 3>",
    [TFL_FullyConnectedOp]>;
def MsMatMulIntegerToFloat : Microsoft<"quantized<matMul, 2, 0, 1>", "onnxMatMul",
    [TFL_FullyConnectedOp]>;
def MsDynamicQuantizeMatMul : Microsoft<"matMul", "onnxMatMul", [TFL_FullyConnectedOp]>;
def MsDynamicQuantizeLSTM : Microsoft<"recurrent", "onnxRecurrent",
    [TFL_UnidirectionalSequenceLstmOp]>, Similar;
def MsMatMulBnb4 : Microsoft<"packedMatMul", "onnxPackedMatMul">, Similar;
def MsMatMulNBits : Microsoft<"packedMatMul", "onnxPackedMatMul">, Similar;
def MsGatherBlockQuantized : Microsoft<"gatherPacked", "onOperands<direct, 1, 0>",
    [TFL_EmbeddingLookupOp]>, Similar;
def MsQAttention : Microsoft<"quantized<projectedAttention<2>, 3, 0, 1, 8>",
    "onnxProjectedAttention">, Similar;
def MsQLinearAdd : Microsoft<"quantized<broadcasting<notComputed>, 0, 0, 3>",
    "onOperands<elementwise, 0, 3>", [TFL_AddOp]>;
def MsQLinearMul : Microsoft<"quantized<broadcasting<notComputed>, 0, 0, 3>",
    "onOperands<elementwise, 0, 3>", [TFL_MulOp]>;
def MsQLinearAveragePool : Microsoft<"pool", "onnxPool", [TFL_AveragePool2DOp]>;
def MsQLinearConcat : Microsoft<"concatenateQuantized", "direct", [TFL_ConcatenationOp]>, Similar;
def MsQLinearGlobalAveragePool : Microsoft<"globalPool", "onOperands<direct, 0>", [TFL_MeanOp]>;
def MsQLinearLeakyRelu : Microsoft<"sameShape", "onOperands<direct, 0>", [TFL_LeakyReluOp]>;
def MsQLinearSigmoid : Microsoft<"sameShape", "onOperands<direct, 0>", [TFL_LogisticOp]>;
def MsQLinearSoftmax : Microsoft<"sameShape", "onOperands<direct, 0>", [TFL_SoftmaxOp]>;
