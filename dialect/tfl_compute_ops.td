// The builtin operators. Included by tfl_ops.td; op_declaration.td explains the classes.

// Element-wise
def TFL_AbsOp : TFL_Unary<"abs">, Elementwise<1>, SameShape,
    Versions<int8 = 2, int16 = 3>, AnyRank, InFloat;
def TFL_CastOp : TFL_Unary<"cast">, Work<"CONVERSION", "perOutput<1>">, SameShape,
    ValueRule<"unchanged">, AnyRank;
def TFL_CeilOp : TFL_Unary<"ceil">, Elementwise<1>, SameShape, Pointwise;
def TFL_ComplexAbsOp : TFL_Unary<"complex_abs">, Elementwise<4>, SameShape;
def TFL_CosOp : TFL_Unary<"cos">, Elementwise<10>, SameShape, AnyRank;
def TFL_DequantizeOp : TFL_Unary<"dequantize">, Work<"CONVERSION", "perOutput<2>">,
    SameShape, Versions<int8 = 2, int16 = 3, rule = "dequantize">, AnyRank;
def TFL_EluOp : TFL_Unary<"elu">, Elementwise<10>, SameShape, AnyRank;
def TFL_ExpOp : TFL_Unary<"exp">, Elementwise<10>, SameShape, AnyRank;
def TFL_FloorOp : TFL_Unary<"floor">, Elementwise<1>, SameShape, AnyRank;
def TFL_HardSwishOp : TFL_Unary<"hard_swish">, Work<"HARD_SWISH", "perOutput<4>">,
    SameShape, AnyRank, InFloatBelowInt16;
def TFL_ImagOp : TFL_Unary<"imag">, Copy, SameShape;
def TFL_LogOp : TFL_Unary<"log">, Elementwise<10>, SameShape, AnyRank;
def TFL_LogicalNotOp : TFL_Unary<"logical_not">, Elementwise<1>, SameShape, Pointwise;
def TFL_LogisticOp : TFL_Unary<"logistic">, Elementwise<10>, SameShape,
    Versions<int8 = 2, int16 = 3>, ConverterCount<"exponentials">, AnyRank, InFloatBelowInt16;
def TFL_NegOp : TFL_Unary<"neg">, Elementwise<1>, SameShape, AnyRank;
def TFL_RealOp : TFL_Unary<"real">, Copy, SameShape;
def TFL_ReluOp : TFL_Unary<"relu">, Elementwise<1>, SameShape,
    Versions<int8 = 2, int16 = 3>, AnyRank, InFloat;
def TFL_Relu6Op : TFL_Unary<"relu6">, Elementwise<1>, SameShape,
    Versions<int8 = 2, int16 = 3>, AnyRank, InFloat;
def TFL_Relu0To1Op : TFL_Unary<"relu_0_to_1">, Elementwise<1>, SameShape, AnyRank;
def TFL_ReluN1To1Op : TFL_Unary<"relu_n1_to_1">, Elementwise<1>, SameShape, AnyRank;
def TFL_RoundOp : TFL_Unary<"round">, Elementwise<1>, SameShape, Pointwise;
def TFL_RsqrtOp : TFL_Unary<"rsqrt">, Elementwise<4>, SameShape, Versions<int8 = 2>,
    AnyRank;
def TFL_SignOp : TFL_Unary<"sign">, Elementwise<1>, SameShape, AnyRank;
def TFL_SinOp : TFL_Unary<"sin">, Elementwise<10>, SameShape, AnyRank;
def TFL_SqrtOp : TFL_Unary<"sqrt">, Elementwise<4>, SameShape, AnyRank;
def TFL_SquareOp : TFL_Unary<"square">, Elementwise<1>, SameShape, AnyRank;
def TFL_TanhOp : TFL_Unary<"tanh">, Elementwise<10>, SameShape,
    Versions<int8 = 2, int16 = 3>, ConverterCount<"exponentials">, AnyRank, InFloatBelowInt16;
def TFL_ZerosLikeOp : TFL_Unary<"zeros_like">, SelectiveCopy, SameShape;
def TFL_GeluOp : TFL_Unary<"gelu", (ins Flag:$approximate)>, Work<"GELU", "perOutput<10>">,
    SameShape, AnyRank;
def TFL_LeakyReluOp : TFL_Unary<"leaky_relu", (ins F32Attr:$alpha)>, Elementwise<2>,
    SameShape, AnyRank;
def TFL_QuantizeOp : TFL_Unary<"quantize", (ins TypeAttr:$qtype)>,
    Work<"CONVERSION", "perOutput<2>">, SameShape, AnyRank;
def TFL_BucketizeOp : TFL_Unary<"bucketize", (ins F32ArrayAttr:$boundaries)>, Elementwise<4>;
def TFL_FakeQuantOp : TFL_Unary<"fake_quant",
    (ins F32Attr:$min, F32Attr:$max, I32Attr:$num_bits, Flag:$narrow_range)>,
    Elementwise<4>, SameShape;
def TFL_AddOp : TFL_ShortBinary<"add", Activation>, Elementwise<1>, BroadcastShape,
    ValueRule<"pairwise<sum>">, Versions<int8 = 2, int16 = 3>, ConverterCount<"flops">, AnyRank,
    InFloat;
def TFL_DivOp : TFL_ShortBinary<"div", Activation>, Elementwise<4>, BroadcastShape,
    ValueRule<"pairwise<quotient>">, ConverterCount<"onePerOutput">, AnyRank;
def TFL_MulOp : TFL_ShortBinary<"mul", Activation>, Elementwise<1>, BroadcastShape,
    ValueRule<"pairwise<product>">, Versions<int8 = 2, int16 = 4>, ConverterCount<"flops">,
    AnyRank, InFloat;
def TFL_SubOp : TFL_ShortBinary<"sub", Activation>, Elementwise<1>, BroadcastShape,
    ValueRule<"pairwise<difference>">, Versions<int8 = 2, int16 = 4, highRank = 3>,
    ConverterCount<"flops">, AnyRank, InFloat;
def TFL_FloorDivOp : TFL_ShortBinary<"floor_div">, Elementwise<4>, BroadcastShape,
    ValueRule<"pairwise<floorQuotient>">, AnyRank;
def TFL_GreaterOp : TFL_ShortBinary<"greater">, Elementwise<1>, BroadcastShape,
    Versions<int8 = 2>, Pointwise;
def TFL_GreaterEqualOp : TFL_ShortBinary<"greater_equal">, Elementwise<1>, BroadcastShape,
    Versions<int8 = 2>, Pointwise;
def TFL_LessOp : TFL_ShortBinary<"less">, Elementwise<1>, BroadcastShape,
    Versions<int8 = 2>, Pointwise;
def TFL_LessEqualOp : TFL_ShortBinary<"less_equal">, Elementwise<1>, BroadcastShape,
    Versions<int8 = 2>, Pointwise;
def TFL_LogicalAndOp : TFL_ShortBinary<"logical_and">, Elementwise<1>, BroadcastShape, Pointwise;
def TFL_LogicalOrOp : TFL_ShortBinary<"logical_or">, Elementwise<1>, BroadcastShape, Pointwise;
def TFL_NotEqualOp : TFL_ShortBinary<"not_equal">, Elementwise<1>, BroadcastShape,
    Versions<int8 = 2>, Pointwise;
def TFL_PowOp : TFL_ShortBinary<"pow">, Elementwise<10>, BroadcastShape, AnyRank;
def TFL_SquaredDifferenceOp : TFL_ShortBinary<"squared_difference">, Elementwise<2>,
    BroadcastShape, Versions<int8 = 2>, AnyRank, InFloat;
def TFL_Atan2Op : TFL_Binary<"atan2">, Elementwise<10>, BroadcastShape, Pointwise;
def TFL_BitwiseXorOp : TFL_Binary<"bitwise_xor">, Elementwise<1>, BroadcastShape;
def TFL_EqualOp : TFL_Binary<"equal">, Elementwise<1>, BroadcastShape, Versions<int8 = 2>,
    Pointwise;
def TFL_FloorModOp : TFL_Binary<"floor_mod">, Elementwise<4>, BroadcastShape, AnyRank;
def TFL_MaximumOp : TFL_Binary<"maximum">, Elementwise<1>, BroadcastShape,
    ValueRule<"pairwise<larger>">, Versions<int8 = 2, int16 = 4, highRank = 3>, AnyRank,
    Options<"MaximumMinimum">;
def TFL_MinimumOp : TFL_Binary<"minimum">, Elementwise<1>, BroadcastShape,
    ValueRule<"pairwise<smaller>">, Versions<int8 = 2, int16 = 4, highRank = 3>, AnyRank,
    Options<"MaximumMinimum">;
def TFL_RightShiftOp : TFL_Binary<"right_shift">, Elementwise<1>, BroadcastShape;
def TFL_AddNOp : TFL_Pure<"add_n", (ins Variadic<T>:$inputs)>, Work<"ELEMENTWISE", "summed">,
    BroadcastShape, ConverterCount<"flops">;
def TFL_PreluOp : TFL_Pure<"prelu", (ins T:$input, T:$alpha)>, Elementwise<2>,
    BroadcastShape, Pointwise;
def TFL_SelectOp : TFL_Pure<"select", (ins T:$condition, T:$x, T:$y)>, Elementwise<1>,
    Versions<int8 = 2>;
def TFL_SelectV2Op : TFL_Pure<"select_v2", (ins T:$condition, T:$x, T:$y)>, Elementwise<1>,
    BroadcastShape, Pointwise;

// Convolutions, pools and matrix products
defvar Filtered = (ins T:$input, Weights:$filter, Bias:$bias);
defvar Transposed = (ins Sizes:$output_shape, Weights:$filter, Data:$input, Bias:$bias);
defvar Pooled = !con((ins T:$input, I32Attr:$filter_height, I32Attr:$filter_width),
                     Window, Activation);
def TFL_Conv2DOp : TFL_Pure<"conv_2d", !con(Filtered, Window, Dilation, Activation)>,
    Work<"CONVOLUTION", "filterPerOutput<0>", "convolutionChannels">, ShapeRule<"convolved<0>">,
    Versions<int8 = 3, int16 = 4, hybrid = 2, hybridPerChannel = 5, int4Weights = 7,
             rule = "convolution">,
    ConverterCount<"flopsAndBias">, InFloat, PaddedTo<3>;
def TFL_Conv3DOp : TFL_Pure<"conv_3d", !con(Filtered, Window, Dilation, Depth, Activation)>,
    Work<"CONVOLUTION_3D", "filterPerOutput<-1>">, PaddedTo<3>;
def TFL_Conv3DTransposeOp : TFL_Pure<"conv_3d_transpose",
    !con(Transposed, Window, Dilation, Depth, Activation)>,
    Work<"TRANSPOSED_CONVOLUTION", "filterPerInput<-1>">, ShapeRule<"fromValues<0>">,
    Options<"Conv3D">, PaddedTo<4>;
def TFL_DepthwiseConv2DOp : TFL_Pure<"depthwise_conv_2d",
    !con(Filtered, Window, Dilation, Activation, (ins I32Attr:$depth_multiplier))>,
    Work<"DEPTHWISE", "filterPerOutput<-1>", "depthwiseChannels">, ShapeRule<"convolved<3>">,
    Versions<int8 = 3, int16 = 5, hybrid = 4, hybridPerChannel = 6, int4Weights = 7,
             rule = "depthwiseConvolution">,
    ConverterCount<"flopsAndBias">, InFloat, PaddedTo<3>;
def TFL_TransposeConvOp : TFL_Pure<"transpose_conv",
    !con(Transposed, Window, (ins OptionalAttr<StrAttr>:$fused_activation_function))>,
    Work<"TRANSPOSED_CONVOLUTION", "filterPerInput<-1>", "denseChannels">, ShapeRule<"fromValues<0>">,
    Versions<int8 = 2, int16 = 4, rule = "transposedConvolution">, ConverterCount<"flops">,
    InFloat, PaddedTo<4>;
def TFL_AveragePool2DOp : TFL_Pure<"average_pool_2d", Pooled>, Work<"POOL", "pooled">,
    ShapeRule<"windowed">, Versions<int8 = 2, int16 = 3>, ConverterCount<"flops">, InFloat,
    Options<"Pool2D">;
def TFL_L2Pool2DOp : TFL_Pure<"l2_pool_2d", Pooled>, Work<"POOL", "pooled">, ShapeRule<"windowed">,
    Options<"Pool2D">;
def TFL_MaxPool2DOp : TFL_Pure<"max_pool_2d", Pooled>, Work<"POOL", "pooled">, ShapeRule<"windowed">,
    Versions<int8 = 2, int16 = 3>, ConverterCount<"flops">, InFloat, Options<"Pool2D">;
def TFL_FullyConnectedOp : TFL_Pure<"fully_connected", !con(Filtered, Activation, Hybrid,
    (ins OptionalAttr<StrAttr>:$weights_format, Flag:$keep_num_dims)), Many>,
    Work<"MATMUL", "filterPerOutput<0>", "productChannels">, ShapeRule<"fullyConnected">,
    Versions<int8 = 4, int16 = 7, hybrid = 3, rule = "fullyConnected">,
    ConverterCount<"flopsAndBias">, InFloat, PaddedTo<3>;
def TFL_BatchMatmulOp : TFL_Pure<"batch_matmul",
    !con((ins T:$x, T:$y, Flag:$adj_x, Flag:$adj_y), Hybrid)>,
    Work<"MATMUL", "batchMatmul", "batchedProduct">, ShapeRule<"batchMatmul">,
    Versions<int8 = 2, int16 = 3>;
def TFL_Rfft2dOp : TFL_Pure<"rfft2d", (ins T:$input, Sizes:$fft_length)>,
    Work<"REDUCTION", "fourier">;

// Reductions and normalizations
def TFL_MeanOp : TFL_Pure<"mean", (ins T:$input, Sizes:$axes, Flag:$keep_dims)>, AxisReduction,
    ShapeRule<"reduced">, Versions<int8 = 2, int16 = 3>, InFloat, Options<"Reducer">;
def TFL_ReduceAllOp : TFL_Pure<"reduce_all", (ins T:$input, Sizes:$axes, Flag:$keep_dims)>,
    Reduction<1>, ShapeRule<"reduced">, Options<"Reducer">;
def TFL_ReduceAnyOp : TFL_Pure<"reduce_any", (ins T:$input, Sizes:$axes, Flag:$keep_dims)>,
    Reduction<1>, ShapeRule<"reduced">, Options<"Reducer">;
def TFL_ReduceMaxOp : TFL_Pure<"reduce_max", (ins T:$input, Sizes:$axes, Flag:$keep_dims)>,
    Reduction<1>, ShapeRule<"reduced">, Versions<int8 = 2, int16 = 3>, Options<"Reducer">;
def TFL_ReduceMinOp : TFL_Pure<"reduce_min", (ins T:$input, Sizes:$axes, Flag:$keep_dims)>,
    Reduction<1>, ShapeRule<"reduced">, Versions<int8 = 2, int16 = 3>, Options<"Reducer">;
def TFL_ReduceProdOp : TFL_Pure<"reduce_prod", (ins T:$input, Sizes:$axes, Flag:$keep_dims)>,
    Reduction<1>, ShapeRule<"reduced">, ValueRule<"multiplied">, Options<"Reducer">;
def TFL_SumOp : TFL_Pure<"sum", (ins T:$input, Sizes:$axes, Flag:$keep_dims)>, AxisReduction,
    ShapeRule<"reduced">, Versions<int8 = 2>, Options<"Reducer">;
def TFL_ArgMaxOp : TFL_Pure<"arg_max", (ins T:$input, Sizes:$axis, ElementType:$output_type)>,
    Reduction<1>, ShapeRule<"reduced">, Versions<int8 = 2>;
def TFL_ArgMinOp : TFL_Pure<"arg_min", (ins T:$input, Sizes:$axis, ElementType:$output_type)>,
    Reduction<1>, ShapeRule<"reduced">, Versions<int8 = 2>;
def TFL_CumsumOp : TFL_Pure<"cumsum", (ins T:$input, T:$axis, Flag:$exclusive, Flag:$reverse)>,
    Reduction<1>, SameShape;
def TFL_L2NormalizationOp : TFL_Unary<"l2_normalization", Activation>, Reduction<3>,
    SameShape, Versions<int8 = 2>, ConverterCount<"flops">, Options<"L2Norm">;
def TFL_LocalResponseNormalizationOp : TFL_Unary<"local_response_normalization",
    (ins I32Attr:$radius, F32Attr:$bias, F32Attr:$alpha, F32Attr:$beta)>,
    Work<"REDUCTION", "responseNormalized">, SameShape;
def TFL_LogSoftmaxOp : TFL_Unary<"log_softmax">, Work<"SOFTMAX", "perInput<12>">, SameShape,
    Versions<int8 = 2>, ConverterCount<"exponentials">;
def TFL_SoftmaxOp : TFL_Unary<"softmax", (ins F32Attr:$beta)>, Work<"SOFTMAX", "perInput<12>">,
    SameShape, Versions<int8 = 2, int16 = 3>, ConverterCount<"exponentials">, InFloatBelowInt16;
def TFL_SegmentSumOp : TFL_Pure<"segment_sum", (ins T:$input, Sizes:$segment_ids)>, Reduction<1>;
def TFL_UnsortedSegmentMaxOp : TFL_Pure<"unsorted_segment_max",
    (ins T:$input, T:$segment_ids, Sizes:$num_segments)>,
    Reduction<1>;
def TFL_UnsortedSegmentMinOp : TFL_Pure<"unsorted_segment_min",
    (ins T:$input, T:$segment_ids, Sizes:$num_segments)>,
    Reduction<1>;
def TFL_UnsortedSegmentProdOp : TFL_Pure<"unsorted_segment_prod",
    (ins T:$input, T:$segment_ids, Sizes:$num_segments)>,
    Reduction<1>;
def TFL_UnsortedSegmentSumOp : TFL_Pure<"unsorted_segment_sum",
    (ins T:$input, T:$segment_ids, Sizes:$num_segments)>,
    Reduction<1>;
def TFL_TopkV2Op : TFL_Pure<"topk_v2", (ins T:$input, Sizes:$k), (outs T:$values, T:$indices)>,
    Work<"REDUCTION", "sorted">, Versions<int8 = 2>;
def TFL_UniqueOp : TFL_Pure<"unique",
    (ins Sizes:$input, ElementType:$idx_out_type), (outs T:$values, T:$indices)>,
    Work<"REDUCTION", "sorted">;
defvar Boxes = (ins T:$boxes, T:$scores, Sizes:$max_output_size, T:$iou_threshold,
                    T:$score_threshold);
def TFL_NonMaxSuppressionV4Op : TFL_Pure<"non_max_suppression_v4",
    Boxes, (outs T:$indices, T:$count)>,
    Work<"REDUCTION", "suppressed">;
def TFL_NonMaxSuppressionV5Op : TFL_Pure<"non_max_suppression_v5",
    !con(Boxes, (ins T:$soft_nms_sigma)), (outs T:$indices, T:$selected_scores, T:$count)>,
    Work<"REDUCTION", "suppressed">;

// Shapes
def TFL_BitcastOp : TFL_Unary<"bitcast">, Work<"RESHAPE", "none">;
def TFL_BroadcastArgsOp : TFL_Binary<"broadcast_args">, Copy, ValueRule<"broadcastArguments">;
def TFL_ExpandDimsOp : TFL_Pure<"expand_dims", (ins T:$input, Sizes:$axis)>,
    Work<"RESHAPE", "none">, ShapeRule<"expanded">, ValueRule<"unchanged">;
def TFL_RankOp : TFL_Unary<"rank">, SelectiveCopy;
def TFL_ReshapeOp : TFL_Pure<"reshape", (ins T:$input, Sizes:$shape)>, Work<"RESHAPE", "none">,
    ShapeRule<"reshaped">, ValueRule<"unchanged">, InFloat, PaddedTo<2>;
def TFL_ShapeOp : TFL_Unary<"shape", (ins ElementType:$out_type)>, SelectiveCopy,
    ShapeRule<"shapeOfShape">, ValueRule<"ofShape">;
def TFL_SqueezeOp : TFL_Unary<"squeeze", (ins OptionalAttr<I64ArrayAttr>:$squeeze_dims)>,
    Work<"RESHAPE", "none">, ShapeRule<"squeezed">, ValueRule<"unchanged">;

// Data movement
def TFL_BatchToSpaceNdOp : TFL_Pure<"batch_to_space_nd",
    (ins T:$input, Sizes:$block_shape, Sizes:$crops)>,
    Copy, ShapeRule<"spaceBatched<false>">;
def TFL_BroadcastToOp : TFL_Pure<"broadcast_to", (ins T:$input, Sizes:$shape)>, Copy,
    ShapeRule<"fromValues<1>">, Versions<int8 = 3, int16 = 3, lowest = 2>;
def TFL_ConcatenationOp : TFL_Pure<"concatenation",
    !con((ins Variadic<T>:$inputs, I32Attr:$axis), Activation)>,
    Copy, ShapeRule<"concatenated">, ValueRule<"joined">, Versions<int8 = 2, int16 = 3>, InFloat;
def TFL_DensifyOp : TFL_Unary<"densify">, Copy;
def TFL_DepthToSpaceOp : TFL_Unary<"depth_to_space", (ins I32Attr:$block_size)>, Copy,
    ShapeRule<"depthToSpace">, Versions<int8 = 2>;
def TFL_DilateOp : TFL_Pure<"dilate", (ins T:$input, Sizes:$dilations, T:$padding_value)>, Copy;
def TFL_DynamicUpdateSliceOp : TFL_Pure<"dynamic_update_slice",
    (ins T:$input, T:$update, T:$start_indices)>,
    Work<"COPY", "none", "updatedSlice">, SameShape;
def TFL_EmbeddingLookupOp : TFL_Pure<"embedding_lookup", (ins T:$ids, T:$table)>, Lookup,
    ShapeRule<"gathered<1, 0>">;
def TFL_FillOp : TFL_Pure<"fill", (ins Sizes:$shape, T:$value)>, Copy, ShapeRule<"fromValues<0>">;
def TFL_GatherOp : TFL_Pure<"gather", (ins T:$input, T:$indices, I32Attr:$axis, Int:$batch_dims)>,
    SelectiveCopy, ShapeRule<"gathered<0, 1>">, ValueRule<"gathered">,
    Versions<int8 = 2, int16 = 4, rule = "gather">;
def TFL_GatherNdOp : TFL_Pure<"gather_nd", (ins T:$input, T:$indices)>, SelectiveCopy,
    ShapeRule<"gatheredNd">;
def TFL_MatrixDiagOp : TFL_Unary<"matrix_diag">, Copy;
def TFL_MatrixSetDiagOp : TFL_Pure<"matrix_set_diag", (ins T:$input, T:$diagonal)>, Copy;
def TFL_MirrorPadOp : TFL_Pure<"mirror_pad",
    (ins T:$input, Sizes:$paddings, TFL_MirrorPadModeAttr:$mode)>,
    Copy, ShapeRule<"padded">, Versions<int8 = 2, int16 = 3>, InFloat;
def TFL_OneHotOp : TFL_Pure<"one_hot",
    (ins T:$indices, Sizes:$depth, T:$on_value, T:$off_value, I32Attr:$axis)>,
    Copy, ShapeRule<"oneHot">;
def TFL_PackOp : TFL_Pure<"pack", (ins Variadic<T>:$inputs, I32Attr:$values_count, I32Attr:$axis)>,
    Copy, ShapeRule<"packed">, ValueRule<"joined">, Versions<int8 = 2, int16 = 3>, InFloat;
def TFL_PadOp : TFL_Pure<"pad", (ins T:$input, Sizes:$paddings)>, Work<"PAD", "none">,
    ShapeRule<"padded">, Versions<int8 = 2, int16 = 3, highRank = 4>, InFloat;
def TFL_Padv2Op : TFL_Pure<"padv2", (ins T:$input, Sizes:$paddings, T:$value)>, Copy,
    ShapeRule<"padded">, Versions<int8 = 2, int16 = 3, highRank = 4>;
def TFL_RangeOp : TFL_Pure<"range", (ins Sizes:$start, Sizes:$limit, Sizes:$delta)>,
    Elementwise<1>, ShapeRule<"ranged">;
def TFL_ResizeBilinearOp : TFL_Pure<"resize_bilinear",
    (ins T:$input, Sizes:$size, Flag:$align_corners, Flag:$half_pixel_centers)>,
    Work<"RESIZE", "perOutput<8>">, ShapeRule<"resized">,
    Versions<int8 = 2, int16 = 4, rule = "resize">;
def TFL_ResizeNearestNeighborOp : TFL_Pure<"resize_nearest_neighbor",
    (ins T:$input, Sizes:$size, Flag:$align_corners, Flag:$half_pixel_centers)>,
    Work<"RESIZE", "none">, ShapeRule<"resized">, Versions<int8 = 2, int16 = 4, rule = "resize">;
def TFL_ReverseSequenceOp : TFL_Pure<"reverse_sequence",
    (ins T:$input, T:$lengths, I32Attr:$seq_dim, Int:$batch_dim)>,
    Copy, SameShape;
def TFL_ReverseV2Op : TFL_Pure<"reverse_v2", (ins T:$input, T:$axes)>, Copy, SameShape;
def TFL_ScatterNdOp : TFL_Pure<"scatter_nd", (ins T:$indices, T:$updates, Sizes:$shape)>, Copy,
    ShapeRule<"fromValues<2>">;
def TFL_SliceOp : TFL_Pure<"slice", (ins T:$input, Sizes:$start, Sizes:$size)>, SelectiveCopy,
    ShapeRule<"sliced">, ValueRule<"sliced">, Versions<int8 = 2, int16 = 4, highRank = 5>, InFloat;
def TFL_SpaceToBatchNdOp : TFL_Pure<"space_to_batch_nd",
    (ins T:$input, Sizes:$block_shape, Sizes:$paddings)>,
    Copy, ShapeRule<"spaceBatched<true>">;
def TFL_SpaceToDepthOp : TFL_Unary<"space_to_depth", (ins I32Attr:$block_size)>, Copy,
    ShapeRule<"spaceToDepth">, Versions<int8 = 2>, InFloat;
def TFL_SparseToDenseOp : TFL_Pure<"sparse_to_dense",
    (ins T:$indices, Sizes:$shape, T:$values, T:$default_value)>,
    Copy, ShapeRule<"fromValues<1>">;
def TFL_SplitOp : TFL_Pure<"split", (ins Sizes:$axis, Data:$input, I32Attr:$num_splits), Many>,
    Copy, ShapeRule<"splitEvenly">, Versions<int8 = 2, int16 = 4>;
def TFL_SplitVOp : TFL_Pure<"split_v",
    (ins T:$input, Sizes:$sizes, Sizes:$axis, I32Attr:$num_splits), Many>,
    Copy, ShapeRule<"splitBySizes">, Versions<int8 = 2, int16 = 3>;
def TFL_StridedSliceOp : TFL_Pure<"strided_slice",
    (ins T:$input, Sizes:$start, Sizes:$stop, Sizes:$strides, Int:$begin_mask, Int:$end_mask,
         Int:$ellipsis_mask, Int:$new_axis_mask, Int:$shrink_axis_mask, Flag:$offset)>,
    SelectiveCopy, ShapeRule<"strideSliced">, ValueRule<"strideSliced">, Versions<int8 = 2, highRank = 4>,
    InFloat;
def TFL_TileOp : TFL_Pure<"tile", (ins T:$input, Sizes:$multiples)>, Copy, ShapeRule<"tiled">;
def TFL_TransposeOp : TFL_Pure<"transpose", (ins T:$input, Sizes:$permutation)>,
    Work<"TRANSPOSE", "none">,
    ShapeRule<"transposed">, Versions<int8 = 2, int16 = 5, highRank = 4>, InFloat;
def TFL_UnpackOp : TFL_Pure<"unpack", (ins T:$input, I32Attr:$num, I32Attr:$axis), Many>, Copy,
    ShapeRule<"unpacked">, Versions<int8 = 2>;
def TFL_WhereOp : TFL_Pure<"where", (ins Sizes:$input)>, Reduction<1>;

// Recurrent cells
defvar Clipping = (ins Real:$cell_clip, Real:$proj_clip);
defvar Kernel = (ins OptionalAttr<TFL_LstmKernelAttr>:$kernel_type);
defvar Intermediates = (ins
    OptionalAttr<TypeAttr>:$input_to_input_intermediate,
    OptionalAttr<TypeAttr>:$input_to_forget_intermediate,
    OptionalAttr<TypeAttr>:$input_to_cell_intermediate,
    OptionalAttr<TypeAttr>:$input_to_output_intermediate,
    OptionalAttr<TypeAttr>:$effective_hidden_scale_intermediate);
defvar Lstm = !con(AnyInputs, Activation, Clipping, Hybrid);
def TFL_BasicLstmOp : TFL_Pure<"basic_lstm",
    !con((ins T:$input, T:$previous_output, T:$weights, T:$bias, T:$previous_state,
              OptionalAttr<StrAttr>:$fused_activation_function), Clipping, Kernel),
    (outs T:$output, T:$state, T:$concat_scratch, T:$activation_scratch)>,
    Work<"RECURRENT", "recurrent">, Versions<lowest = 2>, WrittenAs<"LSTM">;
def TFL_LstmOp : TFL_Stateful<"lstm", !con(Lstm, Kernel, Intermediates)>,
    Work<"RECURRENT", "recurrent">, StateAt<[18, 19]>, PaddedTo<24> {
  // TensorFlow gives the op one region, which is empty outside its quantizer.
  let regions = (region VariadicRegion<AnyRegion>:$internal);
}
def TFL_UnidirectionalSequenceLstmOp : TFL_Stateful<"unidirectional_sequence_lstm",
    !con(Lstm, Intermediates, (ins Flag:$time_major, Flag:$diagonal_recurrent_tensors))>,
    Work<"RECURRENT", "recurrent">, StateAt<[18, 19]>, PaddedTo<24>;
def TFL_BidirectionalSequenceLstmOp : TFL_Stateful<"bidirectional_sequence_lstm",
    !con(Lstm, (ins Flag:$time_major, Flag:$merge_outputs)), Many>,
    Work<"RECURRENT", "recurrent">, StateAt<[35, 36, 37, 38]>;
defvar Cell = !con((ins T:$input, T:$weights, T:$recurrent_weights, OrNone:$bias, State:$state),
                   Activation, Hybrid);
def TFL_RnnOp : TFL_Stateful<"rnn", Cell>, Work<"RECURRENT", "recurrent">;
def TFL_UnidirectionalSequenceRnnOp : TFL_Stateful<"unidirectional_sequence_rnn",
    !con(Cell, (ins Flag:$time_major))>,
    Work<"RECURRENT", "recurrent">, Options<"SequenceRNN">;
def TFL_SvdfOp : TFL_Stateful<"svdf", !con(Cell, (ins I32Attr:$rank))>,
    Work<"MATMUL", "recurrent">;
def TFL_BidirectionalSequenceRnnOp : TFL_Stateful<"bidirectional_sequence_rnn",
    !con(AnyInputs, Activation, Hybrid, (ins Flag:$time_major, Flag:$merge_outputs)), Many>,
    Work<"RECURRENT", "recurrent">, StateAt<[4, 8]>;

// Resources, random numbers and debugging
def TFL_VarHandleOp : TFL_Stateful<"var_handle",
    (ins OptionalAttr<StrAttr>:$container, OptionalAttr<StrAttr>:$shared_name)>,
    SelectiveCopy;
def TFL_ReadVariableOp : TFL_Stateful<"read_variable", (ins T:$resource)>, Copy;
def TFL_AssignVariableOp : TFL_Stateful<"assign_variable", (ins T:$resource, T:$value), (outs)>,
    Copy;
def TFL_HashtableOp : TFL_Stateful<"hashtable",
    (ins I32Attr:$table_id, TypeAttr:$key_dtype, TypeAttr:$value_dtype)>,
    SelectiveCopy;
def TFL_HashtableFindOp : TFL_Stateful<"hashtable_find", (ins T:$table, T:$keys, T:$default_value)>,
    SelectiveCopy;
def TFL_HashtableImportOp : TFL_Stateful<"hashtable_import",
    (ins T:$table, T:$keys, T:$values), (outs)>,
    Copy;
def TFL_HashtableSizeOp : TFL_Stateful<"hashtable_size", (ins T:$table)>, SelectiveCopy;
defvar Seeds = (ins OptionalAttr<I64Attr>:$seed, OptionalAttr<I64Attr>:$seed2);
def TFL_MultinomialOp : TFL_Stateful<"multinomial",
    !con((ins T:$logits, Sizes:$num_samples), Seeds)>,
    Reduction<12>, Options<"Random">;
def TFL_RandomStandardNormalOp : TFL_Stateful<"random_standard_normal",
    !con((ins Sizes:$shape), Seeds)>,
    Elementwise<10>, ShapeRule<"fromValues<0>">, Options<"Random">;
def TFL_RandomUniformOp : TFL_Stateful<"random_uniform", !con((ins Sizes:$shape), Seeds)>,
    Elementwise<10>, ShapeRule<"fromValues<0>">, Options<"Random">;
def TFL_NumericVerifyOp : TFL_Stateful<"NumericVerify",
    (ins T:$input, T:$reference, Real:$tolerance, Flag:$log_if_failed)>,
    Reduction<3>, NoBuiltin;
