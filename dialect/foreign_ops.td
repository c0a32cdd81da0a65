// The ops of other dialects. They have no syntax here, only what the partitioner needs to know.
// "hlo" stands for StableHLO, MHLO and VHLO alike.

class ForeignOp<string name> : OpDeclaration<name, NAME>;

// An op that is costed, and checked against a device's rules, as the `tfl` ops that it amounts to.
// `rule` is a function of foreign/decomposer.h. `ops` run one after another, and are empty for an
// op that does no work.
class Decomposed<string name, string rule, list<OpDeclaration> ops = []> : ForeignOp<name> {
  let decompositionRule = rule;
  let parts = ops;
  let isStateless = true;
}
// A device that takes this op instead of the only part can run it too.
class OrAs<OpDeclaration op> { list<OpDeclaration> alternative = [op]; }
// The parts take about as long as the op, but compute something else.
class Similar { bit isOnlySimilar = true; }
class HasEffects { bit isStateless = false; }
class Marker { bit mayBeMarker = true; }

// Constants, control flow and structure
def ArithConstant : ForeignOp<"arith.constant">, Literal;
def ChloConstant : ForeignOp<"chlo.constant">, Literal;
def HloConstant : ForeignOp<"hlo.constant">, Literal;
def TfConst : ForeignOp<"tf.Const">, Literal;
def HloWhile : ForeignOp<"hlo.while">, Loop;
def TfStatelessWhile : ForeignOp<"tf.StatelessWhile">, Loop;
def TfWhileRegion : ForeignOp<"tf.WhileRegion">, Loop;
def TfXlaWhile : ForeignOp<"tf.XlaWhile">, Loop;
def TfWhile : ForeignOp<"tf.While">, Loop, WrittenAs<"WHILE">;
def TfIf : ForeignOp<"tf.If">, ControlFlow, Builtin<"IF">;
def FuncCall : ForeignOp<"func.call">, Call;
def TfLegacyCall : ForeignOp<"tf.LegacyCall">, Call;
def TfPartitionedCall : ForeignOp<"tf.PartitionedCall">, Call;
def TfStatefulPartitionedCall : ForeignOp<"tf.StatefulPartitionedCall">, Call;
def HloCase : ForeignOp<"hlo.case">, ControlFlow;
def HloComposite : ForeignOp<"hlo.composite">, ControlFlow;
def HloIf : ForeignOp<"hlo.if">, ControlFlow;
def TfCase : ForeignOp<"tf.Case">, ControlFlow;
def TfCaseRegion : ForeignOp<"tf.CaseRegion">, ControlFlow;
def TfIfRegion : ForeignOp<"tf.IfRegion">, ControlFlow;
def TfStatelessCase : ForeignOp<"tf.StatelessCase">, ControlFlow;
def TfStatelessIf : ForeignOp<"tf.StatelessIf">, ControlFlow;
def TfXlaIf : ForeignOp<"tf.XlaIf">, ControlFlow;
def TfDeviceClusterFunc : ForeignOp<"tf_device.cluster_func">, ControlFlow;
def TfDeviceLaunchFunc : ForeignOp<"tf_device.launch_func">, ControlFlow;
def TfDeviceParallelExecute : ForeignOp<"tf_device.parallel_execute">, ControlFlow;
def TfDeviceReplicate : ForeignOp<"tf_device.replicate">, ControlFlow;
def TfDeviceCluster : ForeignOp<"tf_device.cluster">, Scope;
def TfDeviceLaunch : ForeignOp<"tf_device.launch">, Scope;
def TfExecutorGraph : ForeignOp<"tf_executor.graph">, Scope;
def TfExecutorIsland : ForeignOp<"tf_executor.island">, Scope;
def TfExecutorEnter : ForeignOp<"tf_executor.Enter">, SameShape;
def TfExecutorExit : ForeignOp<"tf_executor.Exit">, SameShape;
def TfExecutorLoopCond : ForeignOp<"tf_executor.LoopCond">, SameShape;
def TfExecutorSwitch : ForeignOp<"tf_executor.Switch">, SameShape;
def TfExecutorSwitchN : ForeignOp<"tf_executor._SwitchN">, SameShape;
def TfExecutorMerge : ForeignOp<"tf_executor.Merge">, ShapeRule<"merged">;
def TfDeviceReturn : ForeignOp<"tf_device.return">;
def TfExecutorFetch : ForeignOp<"tf_executor.fetch">;
def TfExecutorYield : ForeignOp<"tf_executor.yield">;
def TfXlaCallModule : ForeignOp<"tf.XlaCallModule">;

// StableHLO, MHLO and VHLO
def HloConvolution : Decomposed<"hlo.convolution", "convolution", [TFL_Conv2DOp]>;
def HloDynamicConv : Decomposed<"hlo.dynamic_conv", "convolution", [TFL_Conv2DOp]>, Similar;
def HloDot : Decomposed<"hlo.dot", "dot", [TFL_FullyConnectedOp]>, OrAs<TFL_BatchMatmulOp>;
def HloDotGeneral : Decomposed<"hlo.dot_general", "dot", [TFL_FullyConnectedOp]>,
    OrAs<TFL_BatchMatmulOp>;
def HloEinsum : Decomposed<"hlo.einsum", "einsum", [TFL_FullyConnectedOp]>, OrAs<TFL_BatchMatmulOp>;
def HloReduce : Decomposed<"hlo.reduce", "reduce", [TFL_SumOp]>;
def HloReduceWindow : Decomposed<"hlo.reduce_window", "reduceWindow", [TFL_MaxPool2DOp]>;
def HloSelectAndScatter : Decomposed<"hlo.select_and_scatter", "reduceWindow", [TFL_MaxPool2DOp]>,
    Similar;
def HloAbs : Decomposed<"hlo.abs", "elementwise", [TFL_AbsOp]>;
def HloAdd : Decomposed<"hlo.add", "elementwise", [TFL_AddOp]>;
def HloAtan2 : Decomposed<"hlo.atan2", "elementwise", [TFL_Atan2Op]>;
def HloCeil : Decomposed<"hlo.ceil", "elementwise", [TFL_CeilOp]>;
def HloClamp : Decomposed<"hlo.clamp", "elementwise", [TFL_MaximumOp, TFL_MinimumOp]>;
def HloCosine : Decomposed<"hlo.cosine", "elementwise", [TFL_CosOp]>;
def HloDivide : Decomposed<"hlo.divide", "elementwise", [TFL_DivOp]>;
def HloExponential : Decomposed<"hlo.exponential", "elementwise", [TFL_ExpOp]>;
def HloExponentialMinusOne : Decomposed<"hlo.exponential_minus_one", "elementwise", [TFL_ExpOp,
    TFL_SubOp]>;
def HloFloor : Decomposed<"hlo.floor", "elementwise", [TFL_FloorOp]>;
def HloImag : Decomposed<"hlo.imag", "elementwise", [TFL_ImagOp]>;
def HloLog : Decomposed<"hlo.log", "elementwise", [TFL_LogOp]>;
def HloLogPlusOne : Decomposed<"hlo.log_plus_one", "elementwise", [TFL_AddOp, TFL_LogOp]>;
def HloLogistic : Decomposed<"hlo.logistic", "elementwise", [TFL_LogisticOp]>;
def HloMaximum : Decomposed<"hlo.maximum", "elementwise", [TFL_MaximumOp]>;
def HloMinimum : Decomposed<"hlo.minimum", "elementwise", [TFL_MinimumOp]>;
def HloMultiply : Decomposed<"hlo.multiply", "elementwise", [TFL_MulOp]>;
def HloNegate : Decomposed<"hlo.negate", "elementwise", [TFL_NegOp]>;
def HloPower : Decomposed<"hlo.power", "elementwise", [TFL_PowOp]>;
def HloReal : Decomposed<"hlo.real", "elementwise", [TFL_RealOp]>;
def HloRoundNearestAfz : Decomposed<"hlo.round_nearest_afz", "elementwise", [TFL_RoundOp]>;
def HloRoundNearestEven : Decomposed<"hlo.round_nearest_even", "elementwise", [TFL_RoundOp]>;
def HloRsqrt : Decomposed<"hlo.rsqrt", "elementwise", [TFL_RsqrtOp]>;
def HloSelect : Decomposed<"hlo.select", "elementwise", [TFL_SelectV2Op]>, OrAs<TFL_SelectOp>;
def HloShiftRightArithmetic : Decomposed<"hlo.shift_right_arithmetic", "elementwise",
    [TFL_RightShiftOp]>;
def HloSign : Decomposed<"hlo.sign", "elementwise", [TFL_SignOp]>;
def HloSine : Decomposed<"hlo.sine", "elementwise", [TFL_SinOp]>;
def HloSqrt : Decomposed<"hlo.sqrt", "elementwise", [TFL_SqrtOp]>;
def HloSubtract : Decomposed<"hlo.subtract", "elementwise", [TFL_SubOp]>;
def HloTan : Decomposed<"hlo.tan", "elementwise", [TFL_SinOp, TFL_CosOp, TFL_DivOp]>;
def HloTanh : Decomposed<"hlo.tanh", "elementwise", [TFL_TanhOp]>;
def HloUniformDequantize : Decomposed<"hlo.uniform_dequantize", "elementwise", [TFL_DequantizeOp]>;
def HloUniformQuantize : Decomposed<"hlo.uniform_quantize", "elementwise", [TFL_QuantizeOp]>;
def HloConvert : Decomposed<"hlo.convert", "elementwise", [TFL_CastOp]>;
def HloAcos : Decomposed<"hlo.acos", "elementwise", [TFL_Atan2Op]>, Similar;
def HloAcosh : Decomposed<"hlo.acosh", "elementwise", [TFL_LogOp]>, Similar;
def HloAsin : Decomposed<"hlo.asin", "elementwise", [TFL_Atan2Op]>, Similar;
def HloAsinh : Decomposed<"hlo.asinh", "elementwise", [TFL_LogOp]>, Similar;
def HloAtanh : Decomposed<"hlo.atanh", "elementwise", [TFL_LogOp]>, Similar;
def HloCbrt : Decomposed<"hlo.cbrt", "elementwise", [TFL_PowOp]>, Similar;
def HloComplex : Decomposed<"hlo.complex", "elementwise", [TFL_AddOp]>, Similar;
def HloCosh : Decomposed<"hlo.cosh", "elementwise", [TFL_ExpOp]>, Similar;
def HloCountLeadingZeros : Decomposed<"hlo.count_leading_zeros", "elementwise", [TFL_AbsOp]>,
    Similar;
def HloIsFinite : Decomposed<"hlo.is_finite", "elementwise", [TFL_AbsOp]>, Similar;
def HloPopcnt : Decomposed<"hlo.popcnt", "elementwise", [TFL_AbsOp]>, Similar;
def HloReducePrecision : Decomposed<"hlo.reduce_precision", "elementwise", [TFL_FakeQuantOp]>,
    Similar;
def HloRemainder : Decomposed<"hlo.remainder", "elementwise", [TFL_FloorModOp]>, Similar;
def HloShiftLeft : Decomposed<"hlo.shift_left", "elementwise", [TFL_RightShiftOp]>, Similar;
def HloShiftRightLogical : Decomposed<"hlo.shift_right_logical", "elementwise", [TFL_RightShiftOp]>,
    Similar;
def HloSinh : Decomposed<"hlo.sinh", "elementwise", [TFL_ExpOp]>, Similar;
def HloAnd : Decomposed<"hlo.and", "logical", [TFL_LogicalAndOp]>;
def HloNot : Decomposed<"hlo.not", "logical", [TFL_LogicalNotOp]>;
def HloOr : Decomposed<"hlo.or", "logical", [TFL_LogicalOrOp]>;
def HloXor : Decomposed<"hlo.xor", "logical", [TFL_NotEqualOp]>;
def HloCompare : Decomposed<"hlo.compare", "compare", [TFL_EqualOp]>;
def HloErf : Decomposed<"hlo.erf", "errorFunction", [TFL_GeluOp]>;
def HloBatchNormInference : Decomposed<"hlo.batch_norm_inference", "perChannel", [TFL_MulOp,
    TFL_AddOp]>;
def HloBatchNormTraining : Decomposed<"hlo.batch_norm_training", "normalize", [TFL_MeanOp,
    TFL_SquaredDifferenceOp, TFL_AddOp, TFL_RsqrtOp, TFL_MulOp, TFL_SubOp]>;
def HloBroadcast : Decomposed<"hlo.broadcast", "broadcast", [TFL_TileOp]>, OrAs<TFL_BroadcastToOp>;
def HloBroadcastInDim : Decomposed<"hlo.broadcast_in_dim", "broadcast", [TFL_TileOp]>,
    OrAs<TFL_BroadcastToOp>;
def HloDynamicBroadcastInDim : Decomposed<"hlo.dynamic_broadcast_in_dim", "broadcast",
    [TFL_TileOp]>, OrAs<TFL_BroadcastToOp>;
def HloConcatenate : Decomposed<"hlo.concatenate", "concatenate", [TFL_ConcatenationOp]>;
def HloGetDimensionSize : Decomposed<"hlo.get_dimension_size", "dimensionSize", [TFL_ShapeOp]>;
def HloGather : Decomposed<"hlo.gather", "gather", [TFL_GatherOp]>;
def HloTorchIndexSelect : Decomposed<"hlo.torch_index_select", "gather", [TFL_GatherOp]>;
def HloPad : Decomposed<"hlo.pad", "pad", [TFL_Padv2Op]>;
def HloDynamicSlice : Decomposed<"hlo.dynamic_slice", "slice", [TFL_SliceOp]>;
def HloSlice : Decomposed<"hlo.slice", "slice", [TFL_SliceOp]>, OrAs<TFL_StridedSliceOp>;
def HloTranspose : Decomposed<"hlo.transpose", "transpose", [TFL_TransposeOp]>;
def HloBitcast : Decomposed<"hlo.bitcast", "direct", [TFL_ReshapeOp]>;
def HloBitcastConvert : Decomposed<"hlo.bitcast_convert", "direct", [TFL_BitcastOp]>;
def HloDynamicIota : Decomposed<"hlo.dynamic_iota", "direct", [TFL_FillOp]>;
def HloDynamicReshape : Decomposed<"hlo.dynamic_reshape", "direct", [TFL_ReshapeOp]>;
def HloDynamicUpdateSlice : Decomposed<"hlo.dynamic_update_slice", "direct",
    [TFL_DynamicUpdateSliceOp]>;
def HloReshape : Decomposed<"hlo.reshape", "direct", [TFL_ReshapeOp]>;
def HloReverse : Decomposed<"hlo.reverse", "direct", [TFL_ReverseV2Op]>;
def HloTopk : Decomposed<"hlo.topk", "direct", [TFL_TopkV2Op]>;
def HloCopy : Decomposed<"hlo.copy", "direct">, Marker;
def HloOptimizationBarrier : Decomposed<"hlo.optimization_barrier", "direct">;
def HloGetTupleElement : Decomposed<"hlo.get_tuple_element", "direct">, Similar;
def HloTuple : Decomposed<"hlo.tuple", "direct">, Similar;
def HloBatchNormGrad : Decomposed<"hlo.batch_norm_grad", "direct", [TFL_L2NormalizationOp]>,
    Similar;
def HloCholesky : Decomposed<"hlo.cholesky", "direct", [TFL_BatchMatmulOp]>, Similar;
def HloDynamicGather : Decomposed<"hlo.dynamic_gather", "direct", [TFL_GatherOp]>, Similar;
def HloDynamicPad : Decomposed<"hlo.dynamic_pad", "direct", [TFL_PadOp]>, Similar;
def HloFft : Decomposed<"hlo.fft", "direct", [TFL_Rfft2dOp]>, Similar;
def HloIota : Decomposed<"hlo.iota", "direct", [TFL_RangeOp]>, Similar;
def HloMap : Decomposed<"hlo.map", "direct", [TFL_AddOp]>, Similar;
def HloRealDynamicSlice : Decomposed<"hlo.real_dynamic_slice", "direct", [TFL_SliceOp]>, Similar;
def HloRngBitGenerator : Decomposed<"hlo.rng_bit_generator", "direct", [TFL_RandomUniformOp]>,
    Similar;
def HloRng : Decomposed<"hlo.rng", "direct", [TFL_RandomUniformOp]>, Similar, HasEffects;
def HloScatter : Decomposed<"hlo.scatter", "direct", [TFL_ScatterNdOp]>, Similar;
def HloSetDimensionSize : Decomposed<"hlo.set_dimension_size", "direct", [TFL_ReshapeOp]>, Similar;
def HloSort : Decomposed<"hlo.sort", "direct", [TFL_TopkV2Op]>, Similar;
def HloTriangularSolve : Decomposed<"hlo.triangular_solve", "direct", [TFL_BatchMatmulOp]>, Similar;
def HloUnaryEinsum : Decomposed<"hlo.unary_einsum", "direct", [TFL_SumOp]>, Similar;
def HloAfterAll : Decomposed<"hlo.after_all", "direct">, Similar, HasEffects;
def HloCreateToken : Decomposed<"hlo.create_token", "direct">, Similar, HasEffects;

// CHLO
def ChloBroadcastAdd : Decomposed<"chlo.broadcast_add", "elementwise", [TFL_AddOp]>;
def ChloBroadcastAtan2 : Decomposed<"chlo.broadcast_atan2", "elementwise", [TFL_Atan2Op]>;
def ChloBroadcastDivide : Decomposed<"chlo.broadcast_divide", "elementwise", [TFL_DivOp]>;
def ChloBroadcastMaximum : Decomposed<"chlo.broadcast_maximum", "elementwise", [TFL_MaximumOp]>;
def ChloBroadcastMinimum : Decomposed<"chlo.broadcast_minimum", "elementwise", [TFL_MinimumOp]>;
def ChloBroadcastMultiply : Decomposed<"chlo.broadcast_multiply", "elementwise", [TFL_MulOp]>;
def ChloBroadcastPower : Decomposed<"chlo.broadcast_power", "elementwise", [TFL_PowOp]>;
def ChloBroadcastSelect : Decomposed<"chlo.broadcast_select", "elementwise", [TFL_SelectV2Op]>,
    OrAs<TFL_SelectOp>;
def ChloBroadcastSubtract : Decomposed<"chlo.broadcast_subtract", "elementwise", [TFL_SubOp]>;
def ChloSquare : Decomposed<"chlo.square", "elementwise", [TFL_SquareOp]>;
def ChloTan : Decomposed<"chlo.tan", "elementwise", [TFL_SinOp, TFL_CosOp, TFL_DivOp]>;
def ChloAcos : Decomposed<"chlo.acos", "elementwise", [TFL_Atan2Op]>, Similar;
def ChloAcosh : Decomposed<"chlo.acosh", "elementwise", [TFL_LogOp]>, Similar;
def ChloAsin : Decomposed<"chlo.asin", "elementwise", [TFL_Atan2Op]>, Similar;
def ChloAsinh : Decomposed<"chlo.asinh", "elementwise", [TFL_LogOp]>, Similar;
def ChloAtan : Decomposed<"chlo.atan", "elementwise", [TFL_Atan2Op]>, Similar;
def ChloAtanh : Decomposed<"chlo.atanh", "elementwise", [TFL_LogOp]>, Similar;
def ChloBesselI1e : Decomposed<"chlo.bessel_i1e", "elementwise", [TFL_ExpOp]>, Similar;
def ChloBroadcastRemainder : Decomposed<"chlo.broadcast_remainder", "elementwise",
    [TFL_FloorModOp]>, Similar;
def ChloConj : Decomposed<"chlo.conj", "elementwise", [TFL_NegOp]>, Similar;
def ChloCosh : Decomposed<"chlo.cosh", "elementwise", [TFL_ExpOp]>, Similar;
def ChloDigamma : Decomposed<"chlo.digamma", "elementwise", [TFL_LogOp]>, Similar;
def ChloErfInv : Decomposed<"chlo.erf_inv", "elementwise", [TFL_LogOp]>, Similar;
def ChloIsInf : Decomposed<"chlo.is_inf", "elementwise", [TFL_AbsOp]>, Similar;
def ChloIsNegInf : Decomposed<"chlo.is_neg_inf", "elementwise", [TFL_AbsOp]>, Similar;
def ChloIsPosInf : Decomposed<"chlo.is_pos_inf", "elementwise", [TFL_AbsOp]>, Similar;
def ChloLgamma : Decomposed<"chlo.lgamma", "elementwise", [TFL_LogOp]>, Similar;
def ChloMulhi : Decomposed<"chlo.mulhi", "elementwise", [TFL_MulOp]>, Similar;
def ChloNextAfter : Decomposed<"chlo.next_after", "elementwise", [TFL_AddOp]>, Similar;
def ChloPolygamma : Decomposed<"chlo.polygamma", "elementwise", [TFL_PowOp]>, Similar;
def ChloSinh : Decomposed<"chlo.sinh", "elementwise", [TFL_ExpOp]>, Similar;
def ChloZeta : Decomposed<"chlo.zeta", "elementwise", [TFL_PowOp]>, Similar;
def ChloBroadcastAnd : Decomposed<"chlo.broadcast_and", "logical", [TFL_LogicalAndOp]>;
def ChloBroadcastOr : Decomposed<"chlo.broadcast_or", "logical", [TFL_LogicalOrOp]>;
def ChloBroadcastXor : Decomposed<"chlo.broadcast_xor", "logical", [TFL_NotEqualOp]>;
def ChloBroadcastCompare : Decomposed<"chlo.broadcast_compare", "compare", [TFL_EqualOp]>;
def ChloErf : Decomposed<"chlo.erf", "errorFunction", [TFL_GeluOp]>;
def ChloErfc : Decomposed<"chlo.erfc", "errorFunction", [TFL_GeluOp]>;
def ChloTopK : Decomposed<"chlo.top_k", "direct", [TFL_TopkV2Op]>;
def ChloConstantLike : Decomposed<"chlo.constant_like", "direct", [TFL_ZerosLikeOp]>, Similar;

// Shardy
def SdyReshard : Decomposed<"sdy.reshard", "direct">, Marker;
def SdyShardingConstraint : Decomposed<"sdy.sharding_constraint", "direct">, Marker;

// MLIR's tensor dialect
def TensorCast : Decomposed<"tensor.cast", "direct">, Marker;

// TensorFlow
def TfConv : Decomposed<"tf.Conv", "tensorFlowConvolution", [TFL_Conv2DOp]>;
def TfConv2D : Decomposed<"tf.Conv2D", "tensorFlowConvolution", [TFL_Conv2DOp]>;
def TfConv2DBackpropInput : Decomposed<"tf.Conv2DBackpropInput", "tensorFlowConvolution",
    [TFL_TransposeConvOp]>;
def TfConv3D : Decomposed<"tf.Conv3D", "tensorFlowConvolution", [TFL_Conv2DOp]>;
def TfConv3DBackpropInputV2 : Decomposed<"tf.Conv3DBackpropInputV2", "tensorFlowConvolution",
    [TFL_TransposeConvOp]>;
def TfDepthwiseConv2dNative : Decomposed<"tf.DepthwiseConv2dNative", "tensorFlowConvolution",
    [TFL_DepthwiseConv2DOp]>;
def TfFusedConv2D : Decomposed<"tf._FusedConv2D", "tensorFlowConvolution", [TFL_Conv2DOp]>;
def TfBatchMatMul : Decomposed<"tf.BatchMatMul", "matMul", [TFL_FullyConnectedOp]>,
    OrAs<TFL_BatchMatmulOp>;
def TfBatchMatMulV2 : Decomposed<"tf.BatchMatMulV2", "matMul", [TFL_FullyConnectedOp]>,
    OrAs<TFL_BatchMatmulOp>;
def TfBatchMatMulV3 : Decomposed<"tf.BatchMatMulV3", "matMul", [TFL_FullyConnectedOp]>,
    OrAs<TFL_BatchMatmulOp>;
def TfMatMul : Decomposed<"tf.MatMul", "matMul", [TFL_FullyConnectedOp]>, OrAs<TFL_BatchMatmulOp>;
def TfFusedMatMul : Decomposed<"tf._FusedMatMul", "matMul", [TFL_FullyConnectedOp]>,
    OrAs<TFL_BatchMatmulOp>;
def TfEinsum : Decomposed<"tf.Einsum", "einsum", [TFL_FullyConnectedOp]>, OrAs<TFL_BatchMatmulOp>;
def TfXlaEinsum : Decomposed<"tf.XlaEinsum", "einsum", [TFL_FullyConnectedOp]>,
    OrAs<TFL_BatchMatmulOp>;
def TfAvgPool : Decomposed<"tf.AvgPool", "tensorFlowPool", [TFL_AveragePool2DOp]>;
def TfAvgPool3D : Decomposed<"tf.AvgPool3D", "tensorFlowPool", [TFL_AveragePool2DOp]>;
def TfMaxPool : Decomposed<"tf.MaxPool", "tensorFlowPool", [TFL_MaxPool2DOp]>;
def TfMaxPool3D : Decomposed<"tf.MaxPool3D", "tensorFlowPool", [TFL_MaxPool2DOp]>;
def TfMaxPoolV2 : Decomposed<"tf.MaxPoolV2", "tensorFlowPool", [TFL_MaxPool2DOp]>;
def TfAbs : Decomposed<"tf.Abs", "elementwise", [TFL_AbsOp]>;
def TfAdd : Decomposed<"tf.Add", "elementwise", [TFL_AddOp]>;
def TfAddN : Decomposed<"tf.AddN", "elementwise", [TFL_AddNOp]>;
def TfAddV2 : Decomposed<"tf.AddV2", "elementwise", [TFL_AddOp]>;
def TfAtan2 : Decomposed<"tf.Atan2", "elementwise", [TFL_Atan2Op]>;
def TfBitwiseXor : Decomposed<"tf.BitwiseXor", "elementwise", [TFL_BitwiseXorOp]>;
def TfCast : Decomposed<"tf.Cast", "elementwise", [TFL_CastOp]>, Marker;
def TfCeil : Decomposed<"tf.Ceil", "elementwise", [TFL_CeilOp]>;
def TfClipByValue : Decomposed<"tf.ClipByValue", "elementwise", [TFL_MaximumOp, TFL_MinimumOp]>;
def TfComplexAbs : Decomposed<"tf.ComplexAbs", "elementwise", [TFL_ComplexAbsOp]>;
def TfCos : Decomposed<"tf.Cos", "elementwise", [TFL_CosOp]>;
def TfDiv : Decomposed<"tf.Div", "elementwise", [TFL_DivOp]>;
def TfElu : Decomposed<"tf.Elu", "elementwise", [TFL_EluOp]>;
def TfEqual : Decomposed<"tf.Equal", "elementwise", [TFL_EqualOp]>;
def TfExp : Decomposed<"tf.Exp", "elementwise", [TFL_ExpOp]>;
def TfExpm1 : Decomposed<"tf.Expm1", "elementwise", [TFL_ExpOp, TFL_SubOp]>;
def TfFakeQuantWithMinMaxArgs : Decomposed<"tf.FakeQuantWithMinMaxArgs", "elementwise",
    [TFL_FakeQuantOp]>;
def TfFakeQuantWithMinMaxVars : Decomposed<"tf.FakeQuantWithMinMaxVars", "elementwise",
    [TFL_FakeQuantOp]>;
def TfFloor : Decomposed<"tf.Floor", "elementwise", [TFL_FloorOp]>;
def TfFloorDiv : Decomposed<"tf.FloorDiv", "elementwise", [TFL_FloorDivOp]>;
def TfFloorMod : Decomposed<"tf.FloorMod", "elementwise", [TFL_FloorModOp]>;
def TfGreater : Decomposed<"tf.Greater", "elementwise", [TFL_GreaterOp]>;
def TfGreaterEqual : Decomposed<"tf.GreaterEqual", "elementwise", [TFL_GreaterEqualOp]>;
def TfImag : Decomposed<"tf.Imag", "elementwise", [TFL_ImagOp]>;
def TfInv : Decomposed<"tf.Inv", "elementwise", [TFL_DivOp]>;
def TfLeakyRelu : Decomposed<"tf.LeakyRelu", "elementwise", [TFL_LeakyReluOp]>;
def TfLess : Decomposed<"tf.Less", "elementwise", [TFL_LessOp]>;
def TfLessEqual : Decomposed<"tf.LessEqual", "elementwise", [TFL_LessEqualOp]>;
def TfLog : Decomposed<"tf.Log", "elementwise", [TFL_LogOp]>;
def TfLog1p : Decomposed<"tf.Log1p", "elementwise", [TFL_AddOp, TFL_LogOp]>;
def TfLogicalAnd : Decomposed<"tf.LogicalAnd", "elementwise", [TFL_LogicalAndOp]>;
def TfLogicalNot : Decomposed<"tf.LogicalNot", "elementwise", [TFL_LogicalNotOp]>;
def TfLogicalOr : Decomposed<"tf.LogicalOr", "elementwise", [TFL_LogicalOrOp]>;
def TfMaximum : Decomposed<"tf.Maximum", "elementwise", [TFL_MaximumOp]>;
def TfMinimum : Decomposed<"tf.Minimum", "elementwise", [TFL_MinimumOp]>;
def TfMul : Decomposed<"tf.Mul", "elementwise", [TFL_MulOp]>;
def TfNeg : Decomposed<"tf.Neg", "elementwise", [TFL_NegOp]>;
def TfNotEqual : Decomposed<"tf.NotEqual", "elementwise", [TFL_NotEqualOp]>;
def TfPow : Decomposed<"tf.Pow", "elementwise", [TFL_PowOp]>;
def TfReal : Decomposed<"tf.Real", "elementwise", [TFL_RealOp]>;
def TfRealDiv : Decomposed<"tf.RealDiv", "elementwise", [TFL_DivOp]>;
def TfReciprocal : Decomposed<"tf.Reciprocal", "elementwise", [TFL_DivOp]>;
def TfRelu : Decomposed<"tf.Relu", "elementwise", [TFL_ReluOp]>;
def TfRelu6 : Decomposed<"tf.Relu6", "elementwise", [TFL_Relu6Op]>;
def TfRightShift : Decomposed<"tf.RightShift", "elementwise", [TFL_RightShiftOp]>;
def TfRint : Decomposed<"tf.Rint", "elementwise", [TFL_RoundOp]>;
def TfRound : Decomposed<"tf.Round", "elementwise", [TFL_RoundOp]>;
def TfRsqrt : Decomposed<"tf.Rsqrt", "elementwise", [TFL_RsqrtOp]>;
def TfSelectV2 : Decomposed<"tf.SelectV2", "elementwise", [TFL_SelectV2Op]>, OrAs<TFL_SelectOp>;
def TfSelu : Decomposed<"tf.Selu", "elementwise", [TFL_EluOp, TFL_MulOp]>;
def TfSigmoid : Decomposed<"tf.Sigmoid", "elementwise", [TFL_LogisticOp]>;
def TfSign : Decomposed<"tf.Sign", "elementwise", [TFL_SignOp]>;
def TfSin : Decomposed<"tf.Sin", "elementwise", [TFL_SinOp]>;
def TfSoftplus : Decomposed<"tf.Softplus", "elementwise", [TFL_ExpOp, TFL_AddOp, TFL_LogOp]>;
def TfSoftsign : Decomposed<"tf.Softsign", "elementwise", [TFL_AbsOp, TFL_AddOp, TFL_DivOp]>;
def TfSqrt : Decomposed<"tf.Sqrt", "elementwise", [TFL_SqrtOp]>;
def TfSquare : Decomposed<"tf.Square", "elementwise", [TFL_SquareOp]>;
def TfSquaredDifference : Decomposed<"tf.SquaredDifference", "elementwise",
    [TFL_SquaredDifferenceOp]>;
def TfSub : Decomposed<"tf.Sub", "elementwise", [TFL_SubOp]>;
def TfTan : Decomposed<"tf.Tan", "elementwise", [TFL_SinOp, TFL_CosOp, TFL_DivOp]>;
def TfTanh : Decomposed<"tf.Tanh", "elementwise", [TFL_TanhOp]>;
def TfAcos : Decomposed<"tf.Acos", "elementwise", [TFL_Atan2Op]>, Similar;
def TfAsin : Decomposed<"tf.Asin", "elementwise", [TFL_Atan2Op]>, Similar;
def TfAtan : Decomposed<"tf.Atan", "elementwise", [TFL_Atan2Op]>, Similar;
def TfBitwiseAnd : Decomposed<"tf.BitwiseAnd", "elementwise", [TFL_BitwiseXorOp]>, Similar;
def TfBitwiseOr : Decomposed<"tf.BitwiseOr", "elementwise", [TFL_BitwiseXorOp]>, Similar;
def TfCosh : Decomposed<"tf.Cosh", "elementwise", [TFL_ExpOp]>, Similar;
def TfDivNoNan : Decomposed<"tf.DivNoNan", "elementwise", [TFL_DivOp]>, Similar;
def TfIsFinite : Decomposed<"tf.IsFinite", "elementwise", [TFL_AbsOp]>, Similar;
def TfIsInf : Decomposed<"tf.IsInf", "elementwise", [TFL_AbsOp]>, Similar;
def TfIsNan : Decomposed<"tf.IsNan", "elementwise", [TFL_AbsOp]>, Similar;
def TfLeftShift : Decomposed<"tf.LeftShift", "elementwise", [TFL_RightShiftOp]>, Similar;
def TfMod : Decomposed<"tf.Mod", "elementwise", [TFL_FloorModOp]>, Similar;
def TfMulNoNan : Decomposed<"tf.MulNoNan", "elementwise", [TFL_MulOp]>, Similar;
def TfOnesLike : Decomposed<"tf.OnesLike", "elementwise", [TFL_AbsOp]>, Similar;
def TfSinh : Decomposed<"tf.Sinh", "elementwise", [TFL_ExpOp]>, Similar;
def TfTruncateDiv : Decomposed<"tf.TruncateDiv", "elementwise", [TFL_DivOp]>, Similar;
def TfErf : Decomposed<"tf.Erf", "errorFunction", [TFL_GeluOp]>;
def TfErfc : Decomposed<"tf.Erfc", "errorFunction", [TFL_GeluOp]>;
def TfBiasAdd : Decomposed<"tf.BiasAdd", "perChannel", [TFL_AddOp]>;
def TfBiasAddV1 : Decomposed<"tf.BiasAddV1", "perChannel", [TFL_AddOp]>;
def TfFusedBatchNorm : Decomposed<"tf.FusedBatchNorm", "perChannel", [TFL_MulOp, TFL_AddOp]>;
def TfFusedBatchNormV2 : Decomposed<"tf.FusedBatchNormV2", "perChannel", [TFL_MulOp, TFL_AddOp]>;
def TfFusedBatchNormV3 : Decomposed<"tf.FusedBatchNormV3", "perChannel", [TFL_MulOp, TFL_AddOp]>;
def TfFusedBatchNormEx : Decomposed<"tf._FusedBatchNormEx", "perChannel", [TFL_MulOp, TFL_AddOp]>;
def TfConcat : Decomposed<"tf.Concat", "concatenate", [TFL_ConcatenationOp]>;
def TfConcatV2 : Decomposed<"tf.ConcatV2", "concatenate", [TFL_ConcatenationOp]>;
def TfGatherV2 : Decomposed<"tf.GatherV2", "tensorFlowGather", [TFL_GatherOp]>;
def TfReadVariableOp : Decomposed<"tf.ReadVariableOp", "readVariable", [TFL_ReadVariableOp]>,
    Similar, HasEffects;
def TfAll : Decomposed<"tf.All", "direct", [TFL_ReduceAllOp]>;
def TfAny : Decomposed<"tf.Any", "direct", [TFL_ReduceAnyOp]>;
def TfArgMax : Decomposed<"tf.ArgMax", "direct", [TFL_ArgMaxOp]>;
def TfArgMin : Decomposed<"tf.ArgMin", "direct", [TFL_ArgMinOp]>;
def TfBatchToSpaceND : Decomposed<"tf.BatchToSpaceND", "direct", [TFL_BatchToSpaceNdOp]>;
def TfBitcast : Decomposed<"tf.Bitcast", "direct", [TFL_BitcastOp]>;
def TfBroadcastArgs : Decomposed<"tf.BroadcastArgs", "direct", [TFL_BroadcastArgsOp]>;
def TfBroadcastTo : Decomposed<"tf.BroadcastTo", "direct", [TFL_BroadcastToOp]>, OrAs<TFL_TileOp>;
def TfBucketize : Decomposed<"tf.Bucketize", "direct", [TFL_BucketizeOp]>;
def TfCumsum : Decomposed<"tf.Cumsum", "direct", [TFL_CumsumOp]>;
def TfDepthToSpace : Decomposed<"tf.DepthToSpace", "direct", [TFL_DepthToSpaceOp]>;
def TfExpandDims : Decomposed<"tf.ExpandDims", "direct", [TFL_ExpandDimsOp]>, OrAs<TFL_ReshapeOp>;
def TfFill : Decomposed<"tf.Fill", "direct", [TFL_FillOp]>;
def TfGather : Decomposed<"tf.Gather", "direct", [TFL_GatherOp]>;
def TfGatherNd : Decomposed<"tf.GatherNd", "direct", [TFL_GatherNdOp]>;
def TfLRN : Decomposed<"tf.LRN", "direct", [TFL_LocalResponseNormalizationOp]>;
def TfLogSoftmax : Decomposed<"tf.LogSoftmax", "direct", [TFL_LogSoftmaxOp]>;
def TfMatrixDiag : Decomposed<"tf.MatrixDiag", "direct", [TFL_MatrixDiagOp]>;
def TfMatrixSetDiag : Decomposed<"tf.MatrixSetDiag", "direct", [TFL_MatrixSetDiagOp]>;
def TfMax : Decomposed<"tf.Max", "direct", [TFL_ReduceMaxOp]>;
def TfMean : Decomposed<"tf.Mean", "direct", [TFL_MeanOp]>;
def TfMin : Decomposed<"tf.Min", "direct", [TFL_ReduceMinOp]>;
def TfMirrorPad : Decomposed<"tf.MirrorPad", "direct", [TFL_MirrorPadOp]>;
def TfNonMaxSuppressionV4 : Decomposed<"tf.NonMaxSuppressionV4", "direct",
    [TFL_NonMaxSuppressionV4Op]>;
def TfNonMaxSuppressionV5 : Decomposed<"tf.NonMaxSuppressionV5", "direct",
    [TFL_NonMaxSuppressionV5Op]>;
def TfOneHot : Decomposed<"tf.OneHot", "direct", [TFL_OneHotOp]>;
def TfPack : Decomposed<"tf.Pack", "direct", [TFL_PackOp]>;
def TfPad : Decomposed<"tf.Pad", "direct", [TFL_PadOp]>;
def TfPadV2 : Decomposed<"tf.PadV2", "direct", [TFL_Padv2Op]>;
def TfProd : Decomposed<"tf.Prod", "direct", [TFL_ReduceProdOp]>;
def TfRFFT2D : Decomposed<"tf.RFFT2D", "direct", [TFL_Rfft2dOp]>;
def TfRange : Decomposed<"tf.Range", "direct", [TFL_RangeOp]>;
def TfRank : Decomposed<"tf.Rank", "direct", [TFL_RankOp]>;
def TfReshape : Decomposed<"tf.Reshape", "direct", [TFL_ReshapeOp]>;
def TfResizeBilinear : Decomposed<"tf.ResizeBilinear", "direct", [TFL_ResizeBilinearOp]>;
def TfResizeNearestNeighbor : Decomposed<"tf.ResizeNearestNeighbor", "direct",
    [TFL_ResizeNearestNeighborOp]>;
def TfReverseSequence : Decomposed<"tf.ReverseSequence", "direct", [TFL_ReverseSequenceOp]>;
def TfReverseV2 : Decomposed<"tf.ReverseV2", "direct", [TFL_ReverseV2Op]>;
def TfScatterNd : Decomposed<"tf.ScatterNd", "direct", [TFL_ScatterNdOp]>;
def TfSegmentSum : Decomposed<"tf.SegmentSum", "direct", [TFL_SegmentSumOp]>;
def TfSelect : Decomposed<"tf.Select", "direct", [TFL_SelectOp]>;
def TfShape : Decomposed<"tf.Shape", "direct", [TFL_ShapeOp]>;
def TfSlice : Decomposed<"tf.Slice", "direct", [TFL_SliceOp]>;
def TfSoftmax : Decomposed<"tf.Softmax", "direct", [TFL_SoftmaxOp]>;
def TfSpaceToBatchND : Decomposed<"tf.SpaceToBatchND", "direct", [TFL_SpaceToBatchNdOp]>;
def TfSpaceToDepth : Decomposed<"tf.SpaceToDepth", "direct", [TFL_SpaceToDepthOp]>;
def TfSparseToDense : Decomposed<"tf.SparseToDense", "direct", [TFL_SparseToDenseOp]>;
def TfSplit : Decomposed<"tf.Split", "direct", [TFL_SplitOp]>;
def TfSplitV : Decomposed<"tf.SplitV", "direct", [TFL_SplitVOp]>;
def TfSqueeze : Decomposed<"tf.Squeeze", "direct", [TFL_SqueezeOp]>, OrAs<TFL_ReshapeOp>;
def TfStridedSlice : Decomposed<"tf.StridedSlice", "direct", [TFL_StridedSliceOp]>;
def TfSum : Decomposed<"tf.Sum", "direct", [TFL_SumOp]>;
def TfTile : Decomposed<"tf.Tile", "direct", [TFL_TileOp]>;
def TfTopKV2 : Decomposed<"tf.TopKV2", "direct", [TFL_TopkV2Op]>;
def TfTranspose : Decomposed<"tf.Transpose", "direct", [TFL_TransposeOp]>;
def TfUnique : Decomposed<"tf.Unique", "direct", [TFL_UniqueOp]>;
def TfUnpack : Decomposed<"tf.Unpack", "direct", [TFL_UnpackOp]>;
def TfUnsortedSegmentMax : Decomposed<"tf.UnsortedSegmentMax", "direct",
    [TFL_UnsortedSegmentMaxOp]>;
def TfUnsortedSegmentMin : Decomposed<"tf.UnsortedSegmentMin", "direct",
    [TFL_UnsortedSegmentMinOp]>;
def TfUnsortedSegmentProd : Decomposed<"tf.UnsortedSegmentProd", "direct",
    [TFL_UnsortedSegmentProdOp]>;
def TfUnsortedSegmentSum : Decomposed<"tf.UnsortedSegmentSum", "direct",
    [TFL_UnsortedSegmentSumOp]>;
def TfWhere : Decomposed<"tf.Where", "direct", [TFL_WhereOp]>;
def TfXlaDynamicUpdateSlice : Decomposed<"tf.XlaDynamicUpdateSlice", "direct",
    [TFL_DynamicUpdateSliceOp]>;
def TfZerosLike : Decomposed<"tf.ZerosLike", "direct", [TFL_ZerosLikeOp]>;
def TfEnsureShape : Decomposed<"tf.EnsureShape", "direct">, Marker;
def TfIdentity : Decomposed<"tf.Identity", "direct">, Marker;
def TfPreventGradient : Decomposed<"tf.PreventGradient", "direct">, Marker;
def TfSnapshot : Decomposed<"tf.Snapshot", "direct">, Marker;
def TfStopGradient : Decomposed<"tf.StopGradient", "direct">, Marker;
def TfIdentityN : Decomposed<"tf.IdentityN", "direct">;
def TfNoOp : Decomposed<"tf.NoOp", "direct">;
def TfCumprod : Decomposed<"tf.Cumprod", "direct", [TFL_CumsumOp]>, Similar;
def TfMatrixBandPart : Decomposed<"tf.MatrixBandPart", "direct", [TFL_MatrixSetDiagOp]>, Similar;
def TfSize : Decomposed<"tf.Size", "direct", [TFL_ShapeOp]>, Similar;
def TfTensorScatterUpdate : Decomposed<"tf.TensorScatterUpdate", "direct", [TFL_ScatterNdOp]>,
    Similar;
def TfAssignVariableOp : Decomposed<"tf.AssignVariableOp", "direct", [TFL_AssignVariableOp]>,
    Similar, HasEffects;
def TfPlaceholder : Decomposed<"tf.Placeholder", "direct">, Similar, HasEffects;
def TfRandomStandardNormal : Decomposed<"tf.RandomStandardNormal", "direct",
    [TFL_RandomStandardNormalOp]>, Similar, HasEffects;
def TfRandomUniform : Decomposed<"tf.RandomUniform", "direct", [TFL_RandomUniformOp]>, Similar,
    HasEffects;
def TfResourceGather : Decomposed<"tf.ResourceGather", "direct", [TFL_GatherOp]>, Similar,
    HasEffects;
def TfVarHandleOp : Decomposed<"tf.VarHandleOp", "direct">, Similar, HasEffects;

// TensorFlow's quantization ops
def QuantforkStats : Decomposed<"quantfork.stats", "direct">, Marker;
def QuantforkStatsRef : Decomposed<"quantfork.stats_ref", "direct">, Marker;
def QuantforkConstFakeQuant : Decomposed<"quantfork.const_fake_quant", "elementwise",
    [TFL_FakeQuantOp]>;
def QuantforkConstFakeQuantPerAxis : Decomposed<"quantfork.const_fake_quant_per_axis",
    "elementwise", [TFL_FakeQuantOp]>;
def QuantforkDcast : Decomposed<"quantfork.dcast", "elementwise", [TFL_DequantizeOp]>;
def QuantforkQcast : Decomposed<"quantfork.qcast", "elementwise", [TFL_QuantizeOp]>;
def QuantforkScast : Decomposed<"quantfork.scast", "elementwise", [TFL_BitcastOp]>;
