#include "dialect/foreign/op_table.h"

#include "dialect/foreign/dialects.h"
#include "dialect/foreign/translation.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// Ops that are translated alike. Each is NAME, whose type in `tfl` is its name in snake case, or
/// NAME:TYPE. TYPE is empty for no work, `a+b` for one op after another, or `a|b` for either.
/// Before NAME, `~` says that the types are only similar, `!` that the op has effects, and `=` that
/// it may be a marker.
struct Row {
  StringRef dialect;
  void (*translate)(Translation &);
  StringRef ops;
};

constexpr auto rows = std::to_array<Row>({
    // StableHLO, MHLO and VHLO.
    {"hlo", convolution, "convolution:conv_2d ~dynamic_conv:conv_2d"},
    {"hlo", dot, "dot:fully_connected|batch_matmul dot_general:fully_connected|batch_matmul"},
    {"hlo", einsum, "einsum:fully_connected|batch_matmul"},
    {"hlo", reduce, "reduce:sum"},
    {"hlo", reduceWindow, "reduce_window:max_pool_2d ~select_and_scatter:max_pool_2d"},
    {"hlo", elementwise,
     "abs add atan2 ceil clamp:maximum+minimum cosine:cos divide:div exponential:exp "
     "exponential_minus_one:exp+sub floor imag log log_plus_one:add+log logistic maximum minimum "
     "multiply:mul negate:neg power:pow real round_nearest_afz:round round_nearest_even:round "
     "rsqrt select:select_v2|select shift_right_arithmetic:right_shift sign sine:sin sqrt "
     "subtract:sub tan:sin+cos+div tanh uniform_dequantize:dequantize uniform_quantize:quantize "
     "convert:cast ~acos:atan2 ~acosh:log ~asin:atan2 ~asinh:log ~atanh:log ~cbrt:pow "
     "~complex:add ~cosh:exp ~count_leading_zeros:abs ~is_finite:abs ~popcnt:abs "
     "~reduce_precision:fake_quant ~remainder:floor_mod ~shift_left:right_shift "
     "~shift_right_logical:right_shift ~sinh:exp"},
    {"hlo", logical, "and:logical_and not:logical_not or:logical_or xor:not_equal"},
    {"hlo", compare, "compare:equal"},
    {"hlo", errorFunction, "erf:gelu"},
    {"hlo", perChannel, "batch_norm_inference:mul+add"},
    {"hlo", normalize, "batch_norm_training:mean+squared_difference+add+rsqrt+mul+sub"},
    {"hlo", broadcast,
     "broadcast:tile|broadcast_to broadcast_in_dim:tile|broadcast_to "
     "dynamic_broadcast_in_dim:tile|broadcast_to"},
    {"hlo", concatenate, "concatenate:concatenation"},
    {"hlo", dimensionSize, "get_dimension_size:shape"},
    {"hlo", gather, "gather:gather torch_index_select:gather"},
    {"hlo", pad, "pad:padv2"},
    {"hlo", slice, "dynamic_slice:slice slice:slice|strided_slice"},
    {"hlo", transpose, "transpose"},
    {"hlo", direct,
     "bitcast:reshape bitcast_convert:bitcast dynamic_iota:fill dynamic_reshape:reshape "
     "dynamic_update_slice reshape reverse:reverse_v2 topk:topk_v2 =copy: optimization_barrier: "
     "~get_tuple_element: ~tuple: ~batch_norm_grad:l2_normalization ~cholesky:batch_matmul "
     "~dynamic_gather:gather ~dynamic_pad:pad ~fft:rfft2d ~iota:range ~map:add "
     "~real_dynamic_slice:slice ~rng_bit_generator:random_uniform ~!rng:random_uniform "
     "~scatter:scatter_nd ~set_dimension_size:reshape ~sort:topk_v2 ~triangular_solve:batch_matmul "
     "~unary_einsum:sum ~!after_all: ~!create_token:"},

    {"chlo", elementwise,
     "broadcast_add:add broadcast_atan2:atan2 broadcast_divide:div broadcast_maximum:maximum "
     "broadcast_minimum:minimum broadcast_multiply:mul broadcast_power:pow "
     "broadcast_select:select_v2|select broadcast_subtract:sub square tan:sin+cos+div ~acos:atan2 "
     "~acosh:log ~asin:atan2 ~asinh:log ~atan:atan2 ~atanh:log ~bessel_i1e:exp "
     "~broadcast_remainder:floor_mod ~conj:neg ~cosh:exp ~digamma:log ~erf_inv:log ~is_inf:abs "
     "~is_neg_inf:abs ~is_pos_inf:abs ~lgamma:log ~mulhi:mul ~next_after:add ~polygamma:pow "
     "~sinh:exp ~zeta:pow"},
    {"chlo", logical, "broadcast_and:logical_and broadcast_or:logical_or broadcast_xor:not_equal"},
    {"chlo", compare, "broadcast_compare:equal"},
    {"chlo", errorFunction, "erf:gelu erfc:gelu"},
    {"chlo", direct, "top_k:topk_v2 ~constant_like:zeros_like"},
    {"sdy", direct, "=reshard: =sharding_constraint:"},
    {"tensor", direct, "=cast:"},

    {"tf", tensorFlowConvolution,
     "Conv:conv_2d Conv2D:conv_2d Conv2DBackpropInput:transpose_conv Conv3D:conv_2d "
     "Conv3DBackpropInputV2:transpose_conv DepthwiseConv2dNative:depthwise_conv_2d "
     "_FusedConv2D:conv_2d"},
    {"tf", matMul,
     "BatchMatMul:fully_connected|batch_matmul BatchMatMulV2:fully_connected|batch_matmul "
     "BatchMatMulV3:fully_connected|batch_matmul MatMul:fully_connected|batch_matmul "
     "_FusedMatMul:fully_connected|batch_matmul"},
    {"tf", einsum, "Einsum:fully_connected|batch_matmul XlaEinsum:fully_connected|batch_matmul"},
    {"tf", tensorFlowPool,
     "AvgPool:average_pool_2d AvgPool3D:average_pool_2d MaxPool:max_pool_2d MaxPool3D:max_pool_2d "
     "MaxPoolV2:max_pool_2d"},
    {"tf", elementwise,
     "Abs Add AddN AddV2:add Atan2 BitwiseXor =Cast Ceil ClipByValue:maximum+minimum ComplexAbs "
     "Cos Div Elu Equal Exp Expm1:exp+sub FakeQuantWithMinMaxArgs:fake_quant "
     "FakeQuantWithMinMaxVars:fake_quant Floor FloorDiv FloorMod Greater GreaterEqual Imag Inv:div "
     "LeakyRelu Less LessEqual Log Log1p:add+log LogicalAnd LogicalNot LogicalOr Maximum Minimum "
     "Mul Neg NotEqual Pow Real RealDiv:div Reciprocal:div Relu Relu6 RightShift Rint:round Round "
     "Rsqrt SelectV2:select_v2|select Selu:elu+mul Sigmoid:logistic Sign Sin Softplus:exp+add+log "
     "Softsign:abs+add+div Sqrt Square SquaredDifference Sub Tan:sin+cos+div Tanh ~Acos:atan2 "
     "~Asin:atan2 ~Atan:atan2 ~BitwiseAnd:bitwise_xor ~BitwiseOr:bitwise_xor ~Cosh:exp "
     "~DivNoNan:div ~IsFinite:abs ~IsInf:abs ~IsNan:abs ~LeftShift:right_shift ~Mod:floor_mod "
     "~MulNoNan:mul ~OnesLike:abs ~Sinh:exp ~TruncateDiv:div"},
    {"tf", errorFunction, "Erf:gelu Erfc:gelu"},
    {"tf", perChannel,
     "BiasAdd:add BiasAddV1:add FusedBatchNorm:mul+add FusedBatchNormV2:mul+add "
     "FusedBatchNormV3:mul+add _FusedBatchNormEx:mul+add"},
    {"tf", concatenate, "Concat:concatenation ConcatV2:concatenation"},
    {"tf", tensorFlowGather, "GatherV2:gather"},
    {"tf", readVariable, "~!ReadVariableOp:read_variable"},
    {"tf", direct,
     "All:reduce_all Any:reduce_any ArgMax ArgMin BatchToSpaceND:batch_to_space_nd Bitcast "
     "BroadcastArgs BroadcastTo:broadcast_to|tile Bucketize Cumsum DepthToSpace "
     "ExpandDims:expand_dims|reshape Fill Gather GatherNd LRN:local_response_normalization "
     "LogSoftmax MatrixDiag MatrixSetDiag Max:reduce_max Mean Min:reduce_min MirrorPad "
     "NonMaxSuppressionV4 NonMaxSuppressionV5 OneHot Pack Pad PadV2:padv2 Prod:reduce_prod "
     "RFFT2D:rfft2d Range Rank Reshape ResizeBilinear ResizeNearestNeighbor ReverseSequence "
     "ReverseV2 ScatterNd SegmentSum Select Shape Slice Softmax SpaceToBatchND:space_to_batch_nd "
     "SpaceToDepth SparseToDense Split SplitV Squeeze:squeeze|reshape StridedSlice Sum Tile "
     "TopKV2:topk_v2 Transpose Unique Unpack UnsortedSegmentMax UnsortedSegmentMin "
     "UnsortedSegmentProd UnsortedSegmentSum Where XlaDynamicUpdateSlice:dynamic_update_slice "
     "ZerosLike =EnsureShape: =Identity: =PreventGradient: =Snapshot: =StopGradient: IdentityN: "
     "NoOp: ~Cumprod:cumsum ~MatrixBandPart:matrix_set_diag ~Size:shape "
     "~TensorScatterUpdate:scatter_nd ~!AssignVariableOp:assign_variable ~!Placeholder: "
     "~!RandomStandardNormal ~!RandomUniform "
     "~!ResourceGather:gather ~!VarHandleOp:"},

    {"quantfork", direct, "=stats: =stats_ref:"},
    {"quantfork", elementwise,
     "const_fake_quant:fake_quant const_fake_quant_per_axis:fake_quant dcast:dequantize "
     "qcast:quantize scast:bitcast"},
});

const llvm::StringMap<KnownOp> &table() {
  static const llvm::StringMap<KnownOp> byName = [] {
    llvm::StringMap<KnownOp> result;
    for (const Row &row : rows)
      for (StringRef entry : llvm::split(row.ops, ' ')) {
        KnownOp known{.translate = row.translate,
                      .isOnlySimilar = entry.consume_front("~"),
                      .isStateful = entry.consume_front("!"),
                      .mayBeMarker = entry.consume_front("=")};
        const auto [name, choices] = entry.split(':');
        const auto [types, alternative] = choices.split('|');
        known.alternative = alternative;
        if (name == entry)
          known.types.push_back(llvm::convertToSnakeFromCamelCase(name));
        for (const StringRef type : llvm::split(types, '+'))
          if (!type.empty())
            known.types.emplace_back(type);
        result[(row.dialect + "." + name).str()] = std::move(known);
      }
    return result;
  }();
  return byName;
}

} // namespace

const KnownOp *lookUp(Operation *op) {
  if (op->isRegistered())
    return nullptr;
  const auto found = table().find(commonName(op));
  if (found == table().end())
    return nullptr;
  const KnownOp &known = found->second;
  return op->getNumResults() > 0 || known.translate == direct ? &known : nullptr;
}

std::vector<StringRef> knownOpNames() { return {table().keys().begin(), table().keys().end()}; }

Meaning meaningOf(const KnownOp &known, const OpView &op, const ModelFacts &facts) {
  Translation translation(known, op, facts);
  known.translate(translation);
  return std::move(translation.meaning);
}

} // namespace tac::foreign
