#include "partitioner/rewrites/catalogue.h"

#include "dialect/info_fields.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

using Pattern = patterns::Results (*)(Operation *, Replacement &);
using Patterns = llvm::SmallDenseMap<int, Pattern>;

/// The rewrites that apply to ops of the kinds that they name.
void addByKind(DenseMap<int, Patterns> &table) {
  const auto add = [&](v1::Rewrite rewrite, Pattern pattern, ArrayRef<OpKind> kinds) {
    for (const OpKind kind : kinds)
      table[kind][rewrite] = pattern;
  };
  using namespace patterns;
  using namespace v1;
  add(REWRITE_PACK_TO_CONCATENATION, packToConcatenation, {OpKind::Pack});
  add(REWRITE_UNPACK_TO_SLICES, unpackToSlices, {OpKind::Unpack});
  add(REWRITE_SPLIT_TO_SLICES, splitToSlices, {OpKind::Split, OpKind::SplitV});
  add(REWRITE_STRIDED_SLICE_TO_SLICE, stridedSliceToSlice, {OpKind::StridedSlice});
  add(REWRITE_SQUEEZE_TO_RESHAPE, toReshape, {OpKind::Squeeze});
  add(REWRITE_EXPAND_DIMS_TO_RESHAPE, toReshape, {OpKind::ExpandDims});
  add(REWRITE_FLATTEN_GATHER_INDICES, flattenGatherIndices, {OpKind::Gather});
  add(REWRITE_SLICE_TO_RANK_4, sliceToRank4, {OpKind::Slice});
  add(REWRITE_CONCATENATION_TO_RANK_4, concatenationToRank4, {OpKind::Concatenation});
  add(REWRITE_PAD_TO_RANK_4, padToRank4, {OpKind::MirrorPad, OpKind::Pad, OpKind::Padv2});
  add(REWRITE_REDUCE_RANK, reduceSoftmaxRank, {OpKind::Softmax});
  add(REWRITE_REDUCE_RANK, reduceTransposeRank, {OpKind::Transpose});
  add(REWRITE_REDUCE_RANK, reduceSliceRank, {OpKind::Slice});
  add(REWRITE_REDUCE_RANK, reduceConcatenationRank, {OpKind::Concatenation});
  add(REWRITE_REDUCE_RANK, reduceReshapeRank, {OpKind::Reshape});
  add(REWRITE_SUB_TO_ADD, subToAdd, {OpKind::Sub});
  add(REWRITE_SQUARED_DIFFERENCE_TO_SUB_AND_MUL, squaredDifferenceToSubAndMul,
      {OpKind::SquaredDifference});
  add(REWRITE_ADD_CONVOLUTION_BIAS, addConvolutionBias, {OpKind::Conv2D, OpKind::DepthwiseConv2D});
  add(REWRITE_FULLY_CONNECTED_TO_CONVOLUTION, fullyConnectedToConvolution,
      {OpKind::FullyConnected});
  add(REWRITE_FULLY_CONNECTED_TO_RANK_2, fullyConnectedToRank2, {OpKind::FullyConnected});
  add(REWRITE_MEAN_TO_AVERAGE_POOL, floatMeanToAveragePool, {OpKind::Mean});
  add(REWRITE_QUANTIZED_MEAN_TO_AVERAGE_POOL, quantizedMeanToAveragePool, {OpKind::Mean});
  add(REWRITE_REQUANTIZE_AFTER_MEAN, requantizeAfterMean, {OpKind::Mean});

  const std::array selects = {OpKind::Select, OpKind::SelectV2};
  const std::array layers = {OpKind::Conv2D, OpKind::DepthwiseConv2D, OpKind::FullyConnected,
                             OpKind::TransposeConv};
  add(REWRITE_ELEMENTWISE_TO_RANK_4, elementwiseToRank4, {OpKind::Select, OpKind::Softmax});
  add(REWRITE_CONSTANT_TO_TENSOR, constantToTensor, {OpKind::BatchMatmul, OpKind::Select});
  add(REWRITE_COPY_REPEATED_OPERAND, copyRepeatedOperand,
      {OpKind::BatchMatmul, OpKind::Pack, OpKind::Select});
  add(REWRITE_SCALARS_TO_VECTORS, scalarsToVectors,
      {OpKind::Pack, OpKind::Reshape, OpKind::Select});
  add(REWRITE_MATMUL_ADJOINTS_TO_TRANSPOSES, matmulAdjointsToTransposes, {OpKind::BatchMatmul});
  add(REWRITE_MATMUL_TO_RANK_4, matmulToRank4, {OpKind::BatchMatmul});
  add(REWRITE_MATMUL_CONSTANT_TO_MATRIX, matmulConstantToMatrix, {OpKind::BatchMatmul});
  add(REWRITE_SWAP_MATMUL_OPERANDS, swapMatmulOperands, {OpKind::BatchMatmul});
  add(REWRITE_FLATTEN_FULLY_CONNECTED_INPUT, flattenFullyConnectedInput, {OpKind::FullyConnected});
  add(REWRITE_FULLY_CONNECTED_KEEP_DIMS, fullyConnectedKeepDims, {OpKind::FullyConnected});
  add(REWRITE_PLAIN_CUMSUM, plainCumsum, {OpKind::Cumsum});
  add(REWRITE_PAD_TO_CONCATENATION, padToConcatenation, {OpKind::Pad, OpKind::Padv2});
  add(REWRITE_EXPAND_PRELU_ALPHA, expandPreluAlpha, {OpKind::Prelu});
  add(REWRITE_WIDEN_INT4_WEIGHTS, widenInt4Weights, layers);
  add(REWRITE_FOLD_DEQUANTIZE, foldDequantize, layers);
  add(REWRITE_FOLD_DEQUANTIZE, foldDequantize,
      {OpKind::BatchMatmul, OpKind::Concatenation, OpKind::Gather});
  add(REWRITE_SPLIT_OFF_BIAS, splitOffBias, layers);
  add(REWRITE_SPLIT_OFF_ACTIVATION, splitOffActivation, layers);
  add(REWRITE_UPDATE_SLICE_TO_SELECT, updateSliceToSelect, {OpKind::DynamicUpdateSlice});
  add(REWRITE_GATHER_TO_SLICES, gatherToSlices, {OpKind::Gather});
  add(REWRITE_GATHER_ND_TO_GATHER, gatherNdToGather, {OpKind::GatherNd});
  add(REWRITE_GATHER_TO_ONE_HOT, gatherToOneHot, {OpKind::EmbeddingLookup, OpKind::Gather});
  add(REWRITE_GATHER_TO_EMBEDDING_LOOKUP, gatherToEmbeddingLookup, {OpKind::Gather});
  add(REWRITE_BROADCAST_TO_TILE, broadcastToTile, {OpKind::BroadcastTo});
  add(REWRITE_STRIDES_TO_GATHERS, stridesToGathers, {OpKind::ReverseV2, OpKind::StridedSlice});
  add(REWRITE_TILE_SELECT_OPERANDS, tileSelectOperands, selects);
  add(REWRITE_REPEAT_DEPTHWISE_CHANNELS, repeatDepthwiseChannels, {OpKind::DepthwiseConv2D});
  add(REWRITE_TRANSPOSE_CONV_TO_CONVOLUTION, transposeConvToConvolution, {OpKind::TransposeConv});
  add(REWRITE_DECOMPOSE, decompose,
      {OpKind::AddN, OpKind::L2Normalization, OpKind::LogSoftmax, OpKind::Prelu, OpKind::Softmax});
  add(REWRITE_SPLIT_TRANSPOSE, splitTranspose, {OpKind::Transpose});
  add(REWRITE_RAISE_RANK, raiseRank,
      {OpKind::BatchMatmul, OpKind::FullyConnected, OpKind::Gather, OpKind::Select,
       OpKind::Softmax});
}

/// The rewrites that apply to every op whose declaration has a trait.
void addByTrait(DenseMap<int, Patterns> &table) {
  using namespace patterns;
  using namespace v1;
  for (const OpInfo &info : allOpInfos()) {
    const auto add = [&](bool hasTrait, Rewrite rewrite, Pattern pattern) {
      if (hasTrait)
        table[info.kind][rewrite] = pattern;
    };
    add(info.runsAtAnyRank, REWRITE_REDUCE_RANK, reduceElementwiseRank);
    add(info.runsInFloat, REWRITE_QUANTIZED_TO_FLOAT, quantizedToFloat);
    add(info.isElementwise, REWRITE_EQUALIZE_RANKS, equalizeRanks);
    add(info.isElementwise, REWRITE_ELEMENTWISE_TO_RANK_4, elementwiseToRank4);
    add(info.isElementwise, REWRITE_MERGE_BATCH_AXIS, mergeBatchAxis);
    add(info.isElementwise, REWRITE_CONSTANT_TO_TENSOR, constantToTensor);
    add(info.isElementwise, REWRITE_COPY_REPEATED_OPERAND, copyRepeatedOperand);
    add(info.isElementwise, REWRITE_SCALARS_TO_VECTORS, scalarsToVectors);
    add(info.isElementwise, REWRITE_FOLD_DEQUANTIZE, foldDequantize);
    add(info.isElementwise, REWRITE_RAISE_RANK, raiseRank);
    add(isReduction(info.kind), REWRITE_SCALARS_TO_VECTORS, scalarsToVectors);
    add(isReduction(info.kind), REWRITE_KEEP_REDUCED_AXES, keepReducedAxes);
    add(isReduction(info.kind), REWRITE_REDUCE_ONE_AXIS_AT_A_TIME, reduceOneAxisAtATime);
    add(isReduction(info.kind), REWRITE_MERGE_REDUCED_AXES, mergeReducedAxes);
  }
}

const Patterns *patternsFor(Operation *op) {
  static const DenseMap<int, Patterns> table = [] {
    DenseMap<int, Patterns> byKind;
    addByKind(byKind);
    addByTrait(byKind);
    return byKind;
  }();
  const auto found = table.find(infoOf(op).kind);
  return found == table.end() ? nullptr : &found->second;
}

/// The tensor is ranked, not empty and no variable, and its type holds all of its quantization.
bool isPlain(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  if (!type)
    return isAbsent(value);
  // Low enough that no product of dimensions can overflow.
  constexpr double mostElements = INT32_MAX;
  double elements = 1;
  for (const int64_t size : type.getShape())
    elements *= ShapedType::isDynamic(size) ? 1 : static_cast<double>(size);
  const Type element = type.getElementType();
  const bool hasOneScale =
      !isa<quant::QuantizedType>(element) || isa<quant::UniformQuantizedType>(element);
  // No quantized type has 64 bits, so such a bias has its scales in the info. No kernel reads them.
  const bool isWideBias = element.isInteger(64) && literalData(value);
  return elements > 0 && elements <= mostElements && (isWideBias || !hasHiddenScales(value)) &&
         !entry(tensorInfo(value), tensor_field::isVariable) &&
         (hasOneScale || (isa<quant::UniformQuantizedPerAxisType>(element) && literalData(value)));
}

/// A rewrite that does not pass a layer's weights on as they are checks their scales itself.
bool isPlainOrWeights(OpOperand &operand) {
  const Value value = operand.get();
  return isPlain(value) ||
         (isOp(operand.getOwner(), OpKind::FullyConnected) && operand.getOperandNumber() == 1 &&
          ElementType::of(value.getType()).bits < 8 && literalData(value) &&
          elementCount(value) > 0);
}

bool hasHighRank(Operation *op) {
  const auto isHigh = [](Type type) {
    auto ranked = dyn_cast<RankedTensorType>(type);
    return ranked && ranked.getRank() > commonRank;
  };
  return llvm::any_of(op->getOperandTypes(), isHigh) || llvm::any_of(op->getResultTypes(), isHigh);
}

/// `used` holds the rewrites that made `op`, none of which applies twice.
void rewriteFully(Operation *op, const v1::Device &device, uint64_t used,
                  std::vector<Operation *> &result) {
  for (const v1::Rewrite candidate : candidatesFor(op, device)) {
    const uint64_t bit = uint64_t{1} << candidate;
    const auto made = (used & bit) == 0 ? rewrite(op, candidate) : std::vector<Operation *>();
    for (Operation *part : made)
      rewriteFully(part, device, used | bit, result);
    if (!made.empty())
      return;
  }
  result.push_back(op);
}

} // namespace

std::string rewriteName(v1::Rewrite rewrite) {
  return StringRef(v1::Rewrite_Name(rewrite)).split('_').second.lower();
}

std::optional<v1::Rewrite> rewriteNamed(StringRef name) {
  v1::Rewrite named = v1::REWRITE_UNSPECIFIED;
  return v1::Rewrite_Parse("REWRITE_" + name.upper(), &named) ? std::optional(named) : std::nullopt;
}

bool isExact(v1::Rewrite rewrite) {
  return rewrite != v1::REWRITE_QUANTIZED_MEAN_TO_AVERAGE_POOL &&
         rewrite != v1::REWRITE_REQUANTIZE_AFTER_MEAN && rewrite != v1::REWRITE_QUANTIZED_TO_FLOAT;
}

SmallVector<v1::Rewrite> candidatesFor(Operation *op, const v1::Device &device) {
  return candidatesFor(op, ArrayRef(device.rewrites().data(), device.rewrites().size()));
}

SmallVector<v1::Rewrite> candidatesFor(Operation *op, ArrayRef<int> rewrites) {
  SmallVector<v1::Rewrite> candidates;
  if (const Patterns *own = patternsFor(op))
    for (const int rewrite : rewrites)
      if (own->contains(rewrite) && (rewrite != v1::REWRITE_REDUCE_RANK || hasHighRank(op)) &&
          (rewrite != v1::REWRITE_EQUALIZE_RANKS || op->getNumOperands() == 2))
        candidates.push_back(static_cast<v1::Rewrite>(rewrite));
  return candidates;
}

bool isRewritable(Operation *op) {
  // A rewrite makes an op or two for each tensor, which cannot pay off for more tensors than this.
  constexpr unsigned mostTensors = 512;
  return op->getNumOperands() > 0 && op->getNumResults() > 0 &&
         op->getNumOperands() + op->getNumResults() <= mostTensors &&
         payloadOf(op->getParentOp()) != op &&
         !entry(operatorInfo(op), operator_field::hasUnknownFields) &&
         llvm::all_of(op->getOpOperands(), isPlainOrWeights) &&
         llvm::all_of(op->getResults(), isPlain);
}

std::vector<Operation *> rewrite(Operation *op, v1::Rewrite rewrite) {
  const Patterns *own = patternsFor(op);
  const Pattern pattern = own ? own->lookup(rewrite) : nullptr;
  if (!pattern || !isRewritable(op))
    return {};
  Replacement replacement(op);
  return replacement.commit(pattern(op, replacement));
}

std::vector<Operation *> rewriteFully(Operation *op, const v1::Device &device) {
  std::vector<Operation *> result;
  rewriteFully(op, device, 0, result);
  return result;
}

} // namespace tac
