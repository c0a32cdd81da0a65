#include "partitioner/rewrites/catalogue.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac {
namespace {

using Pattern = patterns::Results (*)(Operation *, Replacement &);
using Patterns = llvm::SmallDenseMap<int, Pattern>;

const Patterns *patternsFor(Operation *op) {
  static const llvm::StringMap<Patterns> table = [] {
    llvm::StringMap<Patterns> result;
    const auto add = [&](v1::Rewrite rewrite, Pattern pattern, ArrayRef<StringRef> types) {
      for (const StringRef type : types)
        result["tfl." + type.str()][rewrite] = pattern;
    };
    const std::vector<StringRef> unary = {
        "abs",   "cos",      "elu",  "exp",    "gelu",  "hard_swish",  "leaky_relu",
        "log",   "logistic", "neg",  "relu",   "relu6", "relu_0_to_1", "relu_n1_to_1",
        "rsqrt", "sin",      "sqrt", "square", "tanh"};
    const std::vector<StringRef> binary = {
        "add", "div", "maximum", "minimum", "mul", "pow", "squared_difference", "sub"};
    using namespace patterns;
    using namespace v1;
    add(REWRITE_PACK_TO_CONCATENATION, packToConcatenation, {"pack"});
    add(REWRITE_UNPACK_TO_SLICES, unpackToSlices, {"unpack"});
    add(REWRITE_SPLIT_TO_SLICES, splitToSlices, {"split", "split_v"});
    add(REWRITE_STRIDED_SLICE_TO_SLICE, stridedSliceToSlice, {"strided_slice"});
    add(REWRITE_SQUEEZE_TO_RESHAPE, toReshape, {"squeeze"});
    add(REWRITE_EXPAND_DIMS_TO_RESHAPE, toReshape, {"expand_dims"});
    add(REWRITE_FLATTEN_GATHER_INDICES, flattenGatherIndices, {"gather"});
    add(REWRITE_SLICE_TO_RANK_4, sliceToRank4, {"slice"});
    add(REWRITE_CONCATENATION_TO_RANK_4, concatenationToRank4, {"concatenation"});
    add(REWRITE_PAD_TO_RANK_4, padToRank4, {"mirror_pad", "pad", "padv2"});
    add(REWRITE_EQUALIZE_RANKS, equalizeRanks, binary);
    add(REWRITE_REDUCE_RANK, reduceElementwiseRank, unary);
    add(REWRITE_REDUCE_RANK, reduceElementwiseRank, binary);
    add(REWRITE_REDUCE_RANK, reduceElementwiseRank,
        {"cast", "dequantize", "floor", "floor_div", "floor_mod", "quantize", "sign"});
    add(REWRITE_REDUCE_RANK, reduceSoftmaxRank, {"softmax"});
    add(REWRITE_REDUCE_RANK, reduceTransposeRank, {"transpose"});
    add(REWRITE_REDUCE_RANK, reduceSliceRank, {"slice"});
    add(REWRITE_REDUCE_RANK, reduceConcatenationRank, {"concatenation"});
    add(REWRITE_REDUCE_RANK, reduceReshapeRank, {"reshape"});
    add(REWRITE_SUB_TO_ADD, subToAdd, {"sub"});
    add(REWRITE_SQUARED_DIFFERENCE_TO_SUB_AND_MUL, squaredDifferenceToSubAndMul,
        {"squared_difference"});
    add(REWRITE_ADD_CONVOLUTION_BIAS, addConvolutionBias, {"conv_2d", "depthwise_conv_2d"});
    add(REWRITE_FULLY_CONNECTED_TO_CONVOLUTION, fullyConnectedToConvolution, {"fully_connected"});
    add(REWRITE_FULLY_CONNECTED_TO_RANK_2, fullyConnectedToRank2, {"fully_connected"});
    add(REWRITE_MEAN_TO_AVERAGE_POOL, floatMeanToAveragePool, {"mean"});
    add(REWRITE_QUANTIZED_MEAN_TO_AVERAGE_POOL, quantizedMeanToAveragePool, {"mean"});
    add(REWRITE_REQUANTIZE_AFTER_MEAN, requantizeAfterMean, {"mean"});
    // Only ops whose integer kernels stay within a step of the real result.
    add(REWRITE_QUANTIZED_TO_FLOAT, quantizedToFloat,
        {"abs",
         "add",
         "average_pool_2d",
         "concatenation",
         "conv_2d",
         "depthwise_conv_2d",
         "fully_connected",
         "hard_swish",
         "logistic",
         "max_pool_2d",
         "mean",
         "mirror_pad",
         "mul",
         "pack",
         "pad",
         "relu",
         "relu6",
         "reshape",
         "slice",
         "softmax",
         "space_to_depth",
         "squared_difference",
         "strided_slice",
         "sub",
         "tanh",
         "transpose",
         "transpose_conv"});
    return result;
  }();
  const auto found = table.find(op->getName().getStringRef());
  return found == table.end() ? nullptr : &found->second;
}

/// The tensor's type says all about its data, and it has some.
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
         !entry(tensorInfo(value), "is_variable") &&
         (hasOneScale || (isa<quant::UniformQuantizedPerAxisType>(element) && literalData(value)));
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

bool isExact(v1::Rewrite rewrite) {
  return rewrite != v1::REWRITE_QUANTIZED_MEAN_TO_AVERAGE_POOL &&
         rewrite != v1::REWRITE_REQUANTIZE_AFTER_MEAN && rewrite != v1::REWRITE_QUANTIZED_TO_FLOAT;
}

SmallVector<v1::Rewrite> candidatesFor(Operation *op, const v1::Device &device) {
  SmallVector<v1::Rewrite> candidates;
  if (const Patterns *own = patternsFor(op))
    for (const int rewrite : device.rewrites())
      if (own->contains(rewrite) && (rewrite != v1::REWRITE_REDUCE_RANK || hasHighRank(op)))
        candidates.push_back(static_cast<v1::Rewrite>(rewrite));
  return candidates;
}

bool isRewritable(Operation *op) {
  // A form has an op or two for each tensor, and would not pay beyond this.
  constexpr unsigned mostTensors = 512;
  return op->getNumOperands() > 0 && op->getNumResults() > 0 &&
         op->getNumOperands() + op->getNumResults() <= mostTensors &&
         payloadOf(op->getParentOp()) != op &&
         !entry(op->getAttrOfType<DictionaryAttr>(attr::operatorInfo), "has_unknown_fields") &&
         llvm::all_of(op->getOperands(), isPlain) && llvm::all_of(op->getResults(), isPlain);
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
