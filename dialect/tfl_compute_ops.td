// The builtin operators. Included by tfl_ops.td.


// Element-wise
def TFL_AbsOp : TFL_Unary<"abs">;
def TFL_CastOp : TFL_Unary<"cast">;
def TFL_CeilOp : TFL_Unary<"ceil">;
def TFL_ComplexAbsOp : TFL_Unary<"complex_abs">;
def TFL_CosOp : TFL_Unary<"cos">;
def TFL_DequantizeOp : TFL_Unary<"dequantize">;
def TFL_EluOp : TFL_Unary<"elu">;
def TFL_ExpOp : TFL_Unary<"exp">;
def TFL_FloorOp : TFL_Unary<"floor">;
def TFL_HardSwishOp : TFL_Unary<"hard_swish">;
def TFL_ImagOp : TFL_Unary<"imag">;
def TFL_LogOp : TFL_Unary<"log">;
def TFL_LogicalNotOp : TFL_Unary<"logical_not">;
def TFL_LogisticOp : TFL_Unary<"logistic">;
def TFL_NegOp : TFL_Unary<"neg">;
def TFL_RealOp : TFL_Unary<"real">;
def TFL_ReluOp : TFL_Unary<"relu">;
def TFL_Relu6Op : TFL_Unary<"relu6">;
def TFL_Relu0To1Op : TFL_Unary<"relu_0_to_1">;
def TFL_ReluN1To1Op : TFL_Unary<"relu_n1_to_1">;
def TFL_RoundOp : TFL_Unary<"round">;
def TFL_RsqrtOp : TFL_Unary<"rsqrt">;
def TFL_SignOp : TFL_Unary<"sign">;
def TFL_SinOp : TFL_Unary<"sin">;
def TFL_SqrtOp : TFL_Unary<"sqrt">;
def TFL_SquareOp : TFL_Unary<"square">;
def TFL_TanhOp : TFL_Unary<"tanh">;
def TFL_ZerosLikeOp : TFL_Unary<"zeros_like">;
def TFL_GeluOp : TFL_Unary<"gelu", (ins Flag:$approximate)>;
def TFL_LeakyReluOp : TFL_Unary<"leaky_relu", (ins F32Attr:$alpha)>;
def TFL_QuantizeOp : TFL_Unary<"quantize", (ins TypeAttr:$qtype)>;
def TFL_BucketizeOp : TFL_Unary<"bucketize", (ins F32ArrayAttr:$boundaries)>;
def TFL_FakeQuantOp : TFL_Unary<"fake_quant",
    (ins F32Attr:$min, F32Attr:$max, I32Attr:$num_bits, Flag:$narrow_range)>;
def TFL_AddOp : TFL_ShortBinary<"add", Activation>;
def TFL_DivOp : TFL_ShortBinary<"div", Activation>;
def TFL_MulOp : TFL_ShortBinary<"mul", Activation>;
def TFL_SubOp : TFL_ShortBinary<"sub", Activation>;
def TFL_FloorDivOp : TFL_ShortBinary<"floor_div">;
def TFL_GreaterOp : TFL_ShortBinary<"greater">;
def TFL_GreaterEqualOp : TFL_ShortBinary<"greater_equal">;
def TFL_LessOp : TFL_ShortBinary<"less">;
def TFL_LessEqualOp : TFL_ShortBinary<"less_equal">;
def TFL_LogicalAndOp : TFL_ShortBinary<"logical_and">;
def TFL_LogicalOrOp : TFL_ShortBinary<"logical_or">;
def TFL_NotEqualOp : TFL_ShortBinary<"not_equal">;
def TFL_PowOp : TFL_ShortBinary<"pow">;
def TFL_SquaredDifferenceOp : TFL_ShortBinary<"squared_difference">;
def TFL_Atan2Op : TFL_Binary<"atan2">;
def TFL_BitwiseXorOp : TFL_Binary<"bitwise_xor">;
def TFL_EqualOp : TFL_Binary<"equal">;
def TFL_FloorModOp : TFL_Binary<"floor_mod">;
def TFL_MaximumOp : TFL_Binary<"maximum">;
def TFL_MinimumOp : TFL_Binary<"minimum">;
def TFL_RightShiftOp : TFL_Binary<"right_shift">;
def TFL_AddNOp : TFL_Pure<"add_n", (ins Variadic<T>:$inputs)>;
def TFL_PreluOp : TFL_Pure<"prelu", (ins T:$input, T:$alpha)>;
def TFL_SelectOp : TFL_Pure<"select", (ins T:$condition, T:$x, T:$y)>;
def TFL_SelectV2Op : TFL_Pure<"select_v2", (ins T:$condition, T:$x, T:$y)>;

// Convolutions, pools and matrix products
defvar Filtered = (ins T:$input, T:$filter, OrNone:$bias);
defvar Transposed = (ins T:$output_shape, T:$filter, T:$input, OrNone:$bias);
defvar Pooled = !con((ins T:$input, I32Attr:$filter_height, I32Attr:$filter_width), Window, Activation);
def TFL_Conv2DOp : TFL_Pure<"conv_2d", !con(Filtered, Window, Dilation, Activation)>;
def TFL_Conv3DOp : TFL_Pure<"conv_3d", !con(Filtered, Window, Dilation, Depth, Activation)>;
def TFL_Conv3DTransposeOp : TFL_Pure<"conv_3d_transpose",
    !con(Transposed, Window, Dilation, Depth, Activation)>;
def TFL_DepthwiseConv2DOp : TFL_Pure<"depthwise_conv_2d",
    !con(Filtered, Window, Dilation, Activation, (ins I32Attr:$depth_multiplier))>;
def TFL_TransposeConvOp : TFL_Pure<"transpose_conv",
    !con(Transposed, Window, (ins OptionalAttr<StrAttr>:$fused_activation_function))>;
def TFL_AveragePool2DOp : TFL_Pure<"average_pool_2d", Pooled>;
def TFL_L2Pool2DOp : TFL_Pure<"l2_pool_2d", Pooled>;
def TFL_MaxPool2DOp : TFL_Pure<"max_pool_2d", Pooled>;
def TFL_FullyConnectedOp : TFL_Pure<"fully_connected", !con(Filtered, Activation, Hybrid,
    (ins OptionalAttr<StrAttr>:$weights_format, Flag:$keep_num_dims)), Many>;
def TFL_BatchMatmulOp : TFL_Pure<"batch_matmul",
    !con((ins T:$x, T:$y, Flag:$adj_x, Flag:$adj_y), Hybrid)>;
def TFL_Rfft2dOp : TFL_Pure<"rfft2d", (ins T:$input, T:$fft_length)>;

// Reductions and normalizations
def TFL_MeanOp : TFL_Pure<"mean", (ins T:$input, T:$axes, Flag:$keep_dims)>;
def TFL_ReduceAllOp : TFL_Pure<"reduce_all", (ins T:$input, T:$axes, Flag:$keep_dims)>;
def TFL_ReduceAnyOp : TFL_Pure<"reduce_any", (ins T:$input, T:$axes, Flag:$keep_dims)>;
def TFL_ReduceMaxOp : TFL_Pure<"reduce_max", (ins T:$input, T:$axes, Flag:$keep_dims)>;
def TFL_ReduceMinOp : TFL_Pure<"reduce_min", (ins T:$input, T:$axes, Flag:$keep_dims)>;
def TFL_ReduceProdOp : TFL_Pure<"reduce_prod", (ins T:$input, T:$axes, Flag:$keep_dims)>;
def TFL_SumOp : TFL_Pure<"sum", (ins T:$input, T:$axes, Flag:$keep_dims)>;
def TFL_ArgMaxOp : TFL_Pure<"arg_max", (ins T:$input, T:$axis, ElementType:$output_type)>;
def TFL_ArgMinOp : TFL_Pure<"arg_min", (ins T:$input, T:$axis, ElementType:$output_type)>;
def TFL_CumsumOp : TFL_Pure<"cumsum", (ins T:$input, T:$axis, Flag:$exclusive, Flag:$reverse)>;
def TFL_L2NormalizationOp : TFL_Unary<"l2_normalization", Activation>;
def TFL_LocalResponseNormalizationOp : TFL_Unary<"local_response_normalization",
    (ins I32Attr:$radius, F32Attr:$bias, F32Attr:$alpha, F32Attr:$beta)>;
def TFL_LogSoftmaxOp : TFL_Unary<"log_softmax">;
def TFL_SoftmaxOp : TFL_Unary<"softmax", (ins F32Attr:$beta)>;
def TFL_SegmentSumOp : TFL_Pure<"segment_sum", (ins T:$input, T:$segment_ids)>;
def TFL_UnsortedSegmentMaxOp : TFL_Pure<"unsorted_segment_max",
    (ins T:$input, T:$segment_ids, T:$num_segments)>;
def TFL_UnsortedSegmentMinOp : TFL_Pure<"unsorted_segment_min",
    (ins T:$input, T:$segment_ids, T:$num_segments)>;
def TFL_UnsortedSegmentProdOp : TFL_Pure<"unsorted_segment_prod",
    (ins T:$input, T:$segment_ids, T:$num_segments)>;
def TFL_UnsortedSegmentSumOp : TFL_Pure<"unsorted_segment_sum",
    (ins T:$input, T:$segment_ids, T:$num_segments)>;
def TFL_TopkV2Op : TFL_Pure<"topk_v2", (ins T:$input, T:$k), (outs T:$values, T:$indices)>;
def TFL_UniqueOp : TFL_Pure<"unique",
    (ins T:$input, ElementType:$idx_out_type), (outs T:$values, T:$indices)>;
defvar Boxes = (ins T:$boxes, T:$scores, T:$max_output_size, T:$iou_threshold, T:$score_threshold);
def TFL_NonMaxSuppressionV4Op : TFL_Pure<"non_max_suppression_v4",
    Boxes, (outs T:$indices, T:$count)>;
def TFL_NonMaxSuppressionV5Op : TFL_Pure<"non_max_suppression_v5",
    !con(Boxes, (ins T:$soft_nms_sigma)), (outs T:$indices, T:$selected_scores, T:$count)>;

// Shapes
def TFL_BitcastOp : TFL_Unary<"bitcast">;
def TFL_BroadcastArgsOp : TFL_Binary<"broadcast_args">;
def TFL_ExpandDimsOp : TFL_Pure<"expand_dims", (ins T:$input, T:$axis)>;
def TFL_RankOp : TFL_Unary<"rank">;
def TFL_ReshapeOp : TFL_Pure<"reshape", (ins T:$input, T:$shape)>;
def TFL_ShapeOp : TFL_Unary<"shape", (ins ElementType:$out_type)>;
def TFL_SqueezeOp : TFL_Unary<"squeeze", (ins OptionalAttr<I64ArrayAttr>:$squeeze_dims)>;

// Data movement
def TFL_BatchToSpaceNdOp : TFL_Pure<"batch_to_space_nd", (ins T:$input, T:$block_shape, T:$crops)>;
def TFL_BroadcastToOp : TFL_Pure<"broadcast_to", (ins T:$input, T:$shape)>;
def TFL_ConcatenationOp : TFL_Pure<"concatenation",
    !con((ins Variadic<T>:$inputs, I32Attr:$axis), Activation)>;
def TFL_DensifyOp : TFL_Unary<"densify">;
def TFL_DepthToSpaceOp : TFL_Unary<"depth_to_space", (ins I32Attr:$block_size)>;
def TFL_DilateOp : TFL_Pure<"dilate", (ins T:$input, T:$dilations, T:$padding_value)>;
def TFL_DynamicUpdateSliceOp : TFL_Pure<"dynamic_update_slice",
    (ins T:$input, T:$update, T:$start_indices)>;
def TFL_EmbeddingLookupOp : TFL_Pure<"embedding_lookup", (ins T:$ids, T:$table)>;
def TFL_FillOp : TFL_Pure<"fill", (ins T:$shape, T:$value)>;
def TFL_GatherOp : TFL_Pure<"gather", (ins T:$input, T:$indices, I32Attr:$axis, Int:$batch_dims)>;
def TFL_GatherNdOp : TFL_Pure<"gather_nd", (ins T:$input, T:$indices)>;
def TFL_MatrixDiagOp : TFL_Unary<"matrix_diag">;
def TFL_MatrixSetDiagOp : TFL_Pure<"matrix_set_diag", (ins T:$input, T:$diagonal)>;
def TFL_MirrorPadOp : TFL_Pure<"mirror_pad",
    (ins T:$input, T:$paddings, TFL_MirrorPadModeAttr:$mode)>;
def TFL_OneHotOp : TFL_Pure<"one_hot",
    (ins T:$indices, T:$depth, T:$on_value, T:$off_value, I32Attr:$axis)>;
def TFL_PackOp : TFL_Pure<"pack", (ins Variadic<T>:$inputs, I32Attr:$values_count, I32Attr:$axis)>;
def TFL_PadOp : TFL_Pure<"pad", (ins T:$input, T:$paddings)>;
def TFL_Padv2Op : TFL_Pure<"padv2", (ins T:$input, T:$paddings, T:$value)>;
def TFL_RangeOp : TFL_Pure<"range", (ins T:$start, T:$limit, T:$delta)>;
def TFL_ResizeBilinearOp : TFL_Pure<"resize_bilinear",
    (ins T:$input, T:$size, Flag:$align_corners, Flag:$half_pixel_centers)>;
def TFL_ResizeNearestNeighborOp : TFL_Pure<"resize_nearest_neighbor",
    (ins T:$input, T:$size, Flag:$align_corners, Flag:$half_pixel_centers)>;
def TFL_ReverseSequenceOp : TFL_Pure<"reverse_sequence",
    (ins T:$input, T:$lengths, I32Attr:$seq_dim, Int:$batch_dim)>;
def TFL_ReverseV2Op : TFL_Pure<"reverse_v2", (ins T:$input, T:$axes)>;
def TFL_ScatterNdOp : TFL_Pure<"scatter_nd", (ins T:$indices, T:$updates, T:$shape)>;
def TFL_SliceOp : TFL_Pure<"slice", (ins T:$input, T:$start, T:$size)>;
def TFL_SpaceToBatchNdOp : TFL_Pure<"space_to_batch_nd",
    (ins T:$input, T:$block_shape, T:$paddings)>;
def TFL_SpaceToDepthOp : TFL_Unary<"space_to_depth", (ins I32Attr:$block_size)>;
def TFL_SparseToDenseOp : TFL_Pure<"sparse_to_dense",
    (ins T:$indices, T:$shape, T:$values, T:$default_value)>;
def TFL_SplitOp : TFL_Pure<"split", (ins T:$axis, T:$input, I32Attr:$num_splits), Many>;
def TFL_SplitVOp : TFL_Pure<"split_v",
    (ins T:$input, T:$sizes, T:$axis, I32Attr:$num_splits), Many>;
def TFL_StridedSliceOp : TFL_Pure<"strided_slice",
    (ins T:$input, T:$start, T:$stop, T:$strides, Int:$begin_mask, Int:$end_mask,
         Int:$ellipsis_mask, Int:$new_axis_mask, Int:$shrink_axis_mask, Flag:$offset)>;
def TFL_TileOp : TFL_Pure<"tile", (ins T:$input, T:$multiples)>;
def TFL_TransposeOp : TFL_Pure<"transpose", (ins T:$input, T:$permutation)>;
def TFL_UnpackOp : TFL_Pure<"unpack", (ins T:$input, I32Attr:$num, I32Attr:$axis), Many>;
def TFL_WhereOp : TFL_Unary<"where">;

// Recurrent cells. Which operands hold their state is listed in op_semantics.cc.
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
    (outs T:$output, T:$state, T:$concat_scratch, T:$activation_scratch)>;
def TFL_LstmOp : TFL_Stateful<"lstm", !con(Lstm, Kernel, Intermediates)> {
  // TensorFlow gives the op one region, which is empty outside its quantizer.
  let regions = (region VariadicRegion<AnyRegion>:$internal);
}
def TFL_UnidirectionalSequenceLstmOp : TFL_Stateful<"unidirectional_sequence_lstm",
    !con(Lstm, Intermediates, (ins Flag:$time_major, Flag:$diagonal_recurrent_tensors))>;
def TFL_BidirectionalSequenceLstmOp : TFL_Stateful<"bidirectional_sequence_lstm",
    !con(Lstm, (ins Flag:$time_major, Flag:$merge_outputs)), Many>;
defvar Cell = !con((ins T:$input, T:$weights, T:$recurrent_weights, OrNone:$bias, T:$state),
                   Activation, Hybrid);
def TFL_RnnOp : TFL_Stateful<"rnn", Cell>;
def TFL_UnidirectionalSequenceRnnOp : TFL_Stateful<"unidirectional_sequence_rnn",
    !con(Cell, (ins Flag:$time_major))>;
def TFL_SvdfOp : TFL_Stateful<"svdf", !con(Cell, (ins I32Attr:$rank))>;
def TFL_BidirectionalSequenceRnnOp : TFL_Stateful<"bidirectional_sequence_rnn",
    !con(AnyInputs, Activation, Hybrid, (ins Flag:$time_major, Flag:$merge_outputs)), Many>;

// Resources, random numbers and debugging
def TFL_VarHandleOp : TFL_Stateful<"var_handle",
    (ins OptionalAttr<StrAttr>:$container, OptionalAttr<StrAttr>:$shared_name)>;
def TFL_ReadVariableOp : TFL_Stateful<"read_variable", (ins T:$resource)>;
def TFL_AssignVariableOp : TFL_Stateful<"assign_variable", (ins T:$resource, T:$value), (outs)>;
def TFL_HashtableOp : TFL_Stateful<"hashtable",
    (ins I32Attr:$table_id, TypeAttr:$key_dtype, TypeAttr:$value_dtype)>;
def TFL_HashtableFindOp : TFL_Stateful<"hashtable_find", (ins T:$table, T:$keys, T:$default_value)>;
def TFL_HashtableImportOp : TFL_Stateful<"hashtable_import",
    (ins T:$table, T:$keys, T:$values), (outs)>;
def TFL_HashtableSizeOp : TFL_Stateful<"hashtable_size", (ins T:$table)>;
defvar Seeds = (ins OptionalAttr<I64Attr>:$seed, OptionalAttr<I64Attr>:$seed2);
def TFL_MultinomialOp : TFL_Stateful<"multinomial", !con((ins T:$logits, T:$num_samples), Seeds)>;
def TFL_RandomStandardNormalOp : TFL_Stateful<"random_standard_normal",
    !con((ins T:$shape), Seeds)>;
def TFL_RandomUniformOp : TFL_Stateful<"random_uniform", !con((ins T:$shape), Seeds)>;
def TFL_NumericVerifyOp : TFL_Stateful<"NumericVerify",
    (ins T:$input, T:$reference, Real:$tolerance, Flag:$log_if_failed)>;
