// Folds what scales or shifts the channels of a convolution or a dense layer into its weights.

#include "dialect/attributes.h"
#include "dialect/constant_data.h"
#include "dialect/foreign/op_attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/optimize/evaluation.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/rewrites/builders.h"

#include <mlir/IR/TypeUtilities.h>

#include <cmath>

using namespace mlir;

namespace tac::optimizer {
namespace {

constexpr int64_t mostChannels = 1 << 20;

struct Layer {
  Operation *op;
  /// The filter's axes that count the result's channels.
  int64_t firstFilterAxis;
  int64_t filterAxes;
  /// The result's rank, and its axis for the channels.
  int64_t rank;
  int64_t channelAxis;

  Value filter() const { return op->getOperand(1); }
  int64_t channels() const {
    return ShapedType::getNumElements(shapeOf(filter()).slice(firstFilterAxis, filterAxes));
  }
};

bool isChannelsFirst(Operation *op) { return stringOf(op->getAttr("data_format")) == "NCHW"; }

std::optional<Layer> anyLayerOf(Operation *op) {
  auto type = dyn_cast<RankedTensorType>(op->getResult(0).getType());
  const int64_t rank = type ? type.getRank() : 0;
  const int64_t imageChannels = isChannelsFirst(op) ? 1 : 3;
  switch (infoOf(op).kind) {
  case OpKind::Conv2D:
  case OpKind::FullyConnected:
  case OpKind::TransposeConv:
    return Layer{op, 0, 1, rank, rank - 1};
  case OpKind::DepthwiseConv2D:
    return Layer{op, 3, 1, rank, rank - 1};
  case OpKind::TfConv2D:
    return Layer{op, 3, 1, commonRank, imageChannels};
  case OpKind::TfConv2DBackpropInput:
    return Layer{op, 2, 1, commonRank, imageChannels};
  case OpKind::TfDepthwiseConv2dNative:
    return Layer{op, 2, 2, commonRank, imageChannels};
  case OpKind::TfMatMul:
    return Layer{op, 1 - integerAttribute(op, "transpose_b"), 1, 2, 1};
  case OpKind::HloConvolution: {
    const auto [input, filter, result] = foreign::convolutionLayouts(op);
    return Layer{op, filter.outer, 1, rank, result.channels};
  }
  case OpKind::HloDot:
  case OpKind::HloDotGeneral: {
    const Shape contracted = foreign::listAttribute(op, "rhs_contracting_dimensions");
    auto weights = dyn_cast<RankedTensorType>(op->getOperands().back().getType());
    if (!weights || weights.getRank() != 2 ||
        contracted.size() != (isOp(op, OpKind::HloDot) ? 0 : 1) ||
        !foreign::listAttribute(op, "rhs_batching_dimensions").empty())
      return std::nullopt;
    return Layer{op, 1 - foreign::elementOr(contracted, 0, 0), 1, rank, rank - 1};
  }
  default:
    return std::nullopt;
  }
}

std::optional<Layer> layerOf(Operation *op, const Edit &edit) {
  const std::optional<Layer> layer = op ? anyLayerOf(op) : std::nullopt;
  if (!layer || op->getNumOperands() < 2 || op->getNumResults() != 1 ||
      activationOf(op) != "NONE" || !isFloat32(op->getResult(0)) ||
      !edit.isConstant(layer->filter()) || !isa<RankedTensorType>(layer->filter().getType()) ||
      !isStatic(layer->filter()) || elementCount(layer->filter()) == 0 ||
      layer->firstFilterAxis < 0 ||
      layer->firstFilterAxis + layer->filterAxes > rankOf(layer->filter()) ||
      normalAxis(layer->channelAxis, layer->rank) != layer->channelAxis ||
      layer->channels() > mostChannels)
    return std::nullopt;
  return layer;
}

bool isBatchNorm(Operation *op) {
  const bool isFused = llvm::is_contained(
      {OpKind::TfFusedBatchNorm, OpKind::TfFusedBatchNormV2, OpKind::TfFusedBatchNormV3},
      infoOf(op).kind);
  const bool infers = isFused ? integerOf(op->getAttr("is_training")) == 0
                              : isOp(op, OpKind::HloBatchNormInference);
  return infers && op->getNumOperands() == 5 && op->hasAttrOfType<FloatAttr>("epsilon") &&
         op->getResults().drop_front().use_empty();
}

/// The one operand that is not constant, of an op that may scale and shift it. Else null.
Value scaledOperand(Operation *op, const Edit &edit) {
  const OpKind kind = arithmeticOf(op);
  const bool commutes = kind == OpKind::Add || kind == OpKind::Mul || kind == OpKind::Sub;
  if (!commutes && kind != OpKind::Div && !isBatchNorm(op) &&
      !(isOp(op, OpKind::TfBiasAdd) && op->getNumOperands() == 2))
    return nullptr;
  const auto computed = llvm::filter_to_vector(
      op->getOperands(), [&](Value operand) { return !edit.isConstant(operand); });
  return computed.size() == 1 && (commutes || computed[0] == op->getOperand(0)) ? computed[0]
                                                                                : nullptr;
}

/// x * scale + offset, by channel.
struct Affine {
  Array scale;
  Array offset;
};

Array combine(const Array &a, const Array &b, function_ref<double(double, double)> function) {
  return *Array::combined(a, b, function);
}

/// Nothing unless the constant, broadcast to `rank`, varies along `axis` alone.
std::optional<Array> perChannel(Value constant, int64_t rank, int64_t axis, int64_t channels) {
  Operation *source = constant.getDefiningOp();
  if (isStoredConstant(constant) && !isOp(source, OpKind::HloConstant) &&
      (!isAllStatic(source) || elementCount(constant) > channels))
    return std::nullopt;
  const std::optional<Array> array = constantArray(constant);
  if (!array || array->rank() > rank)
    return std::nullopt;
  Shape shape(rank, 1);
  shape[axis] = channels;
  if (!broadcastsTo(array->shape, shape))
    return std::nullopt;
  return array->broadcast(shape).reshaped(channels);
}

/// `rank` and `axis` are those of the op's result and its channels.
std::optional<Affine> affineOf(Operation *op, Value input, int64_t rank, int64_t axis,
                               int64_t channels) {
  const bool listsChannels = isBatchNorm(op) || isOp(op, OpKind::TfBiasAdd);
  const int64_t ownAxis =
      foreign::numberAttribute(op, "feature_index", isChannelsFirst(op) ? 1 : rank - 1);
  if (listsChannels && ownAxis != axis)
    return std::nullopt;
  SmallVector<Array> constants;
  for (const Value operand : op->getOperands()) {
    if (operand == input)
      continue;
    std::optional<Array> array = listsChannels ? perChannel(operand, 1, 0, channels)
                                               : perChannel(operand, rank, axis, channels);
    if (!array)
      return std::nullopt;
    constants.push_back(*std::move(array));
  }
  if (isBatchNorm(op)) {
    const double epsilon = op->getAttrOfType<FloatAttr>("epsilon").getValueAsDouble();
    const Array scale = combine(constants[0], constants[3], [&](double gamma, double variance) {
      return gamma / std::sqrt(variance + epsilon);
    });
    return Affine{scale, combine(constants[1], combine(constants[2], scale, std::multiplies()),
                                 std::minus())};
  }
  const Array &given = constants.front();
  const auto all = [&](double value) { return Array::filled(channels, value); };
  switch (arithmeticOf(op)) {
  case OpKind::Mul:
    return Affine{given, all(0)};
  case OpKind::Div:
    return Affine{combine(all(1), given, std::divides()), all(0)};
  case OpKind::Sub:
    return input == op->getOperand(0) ? Affine{all(1), given.mapped(std::negate())}
                                      : Affine{all(-1), given};
  default:
    return Affine{all(1), given};
  }
}

Affine then(const Affine &first, const Affine &second) {
  return {
      combine(first.scale, second.scale, std::multiplies()),
      combine(combine(first.offset, second.scale, std::multiplies()), second.offset, std::plus())};
}

/// Null if the weights are packed, since scaling would round them again.
Value scaledFilter(const Layer &layer, const Array &scale, Edit &edit) {
  const Value filter = layer.filter();
  if (scale.isAll(1))
    return filter;
  const double addedBytes =
      storedSize(static_cast<double>(elementCount(filter)), filter.getType()) -
      (filter.hasOneUse() ? literalBytes(filter) : 0);
  if (!isFloat32(filter) || (isTfl(layer.op) && !literalData(filter)) ||
      !edit.workspace.ledger.mayGrowBy(addedBytes))
    return nullptr;
  Shape shape(rankOf(filter), 1);
  llvm::copy(shapeOf(filter).slice(layer.firstFilterAxis, layer.filterAxes),
             shape.begin() + layer.firstFilterAxis);
  return edit.at(layer.op).constant(
      cast<RankedTensorType>(filter.getType()), [&]() -> std::optional<Array> {
        const std::optional<Array> weights = constantArray(filter);
        if (!weights || !broadcastsTo(weights->shape, shapeOf(filter)))
          return std::nullopt;
        return Array::combined(weights->broadcast(shapeOf(filter)), scale.reshaped(shape),
                               std::multiplies());
      });
}

/// The layer's result in the place of `root`'s, with its own bias operand.
Value tflLayer(const Layer &layer, Affine affine, Operation *root, Edit &edit) {
  const unsigned position = infoOf(layer.op).biasOperands.front();
  SmallVector<Value> operands(layer.op->getOperands());
  const StringRef format = stringOf(layer.op->getAttr("weights_format"));
  if (!(format.empty() || format == "DEFAULT"))
    return nullptr;
  if (!isAbsent(operands[position])) {
    const std::optional<Array> bias = perChannel(operands[position], 1, 0, layer.channels());
    if (!bias)
      return nullptr;
    affine = then({Array::filled(layer.channels(), 1), *bias}, affine);
  }
  Replacement &make = edit.at(layer.op);
  operands[1] = scaledFilter(layer, affine.scale, edit);
  if (!operands[1])
    return nullptr;
  operands[position] = make.constant(affine.offset, getElementTypeOrSelf(root->getResult(0)));
  const Value result = make.recreate(operands, layer.op->getResultTypes(),
                                     make.string(activationAttribute, activationOf(root)));
  return edit.make().reshape(result, shapeOf(root->getResult(0)));
}

/// Other dialects' layers have no bias, so an add stays after them.
Value foreignLayer(const Layer &layer, const Affine &affine, Operation *root, Edit &edit) {
  const Type type = root->getResult(0).getType();
  SmallVector<Value> operands(layer.op->getOperands());
  operands[1] = scaledFilter(layer, affine.scale, edit);
  if (!operands[1])
    return nullptr;
  const Value product = edit.at(layer.op).recreate(operands, type);
  if (affine.offset.isAll(0))
    return product;
  Replacement &make = edit.make();
  const Value bias = make.constant(affine.offset, getElementTypeOrSelf(type));
  if (isTensorFlow(root))
    return make.op(infoOf(OpKind::TfBiasAdd).name, {product, bias}, type,
                   make.string("data_format", isChannelsFirst(layer.op) ? "NCHW" : "NHWC"));
  if (!isAllStatic(root))
    return nullptr;
  Builder attributes(root);
  const std::string dialect = layer.op->getName().getDialectNamespace().str();
  const Attribute axes = dialect == "mhlo"
                             ? Attribute(attributes.getI64TensorAttr(layer.channelAxis))
                             : attributes.getDenseI64ArrayAttr(layer.channelAxis);
  const Value spread = make.op(dialect + ".broadcast_in_dim", bias, type,
                               NamedAttribute("broadcast_dimensions", axes));
  return make.op(dialect + ".add", {product, spread}, type);
}

} // namespace

bool fuseScaleAndBias(Operation *op, Edit &edit) {
  // The op, and in other dialects the bias before it.
  SmallVector<std::pair<Operation *, Value>> chain;
  Operation *next = op;
  while (next && chain.size() < (isTfl(op) ? 1U : 2U))
    if (const Value input = scaledOperand(next, edit)) {
      chain.emplace_back(next, input);
      next = edit.soleProducer(input);
    } else {
      break;
    }
  if (chain.empty() || !next || !isFloat32(op->getResult(0)) || !activationOpFor(activationOf(op)))
    return false;
  const bool isReshaped = isReshape(next) && rankOf(next->getResult(0)) > 0;
  const std::optional<Layer> layer =
      layerOf(isReshaped ? edit.soleProducer(next->getOperand(0)) : next, edit);
  if (!layer || isTfl(layer->op) != isTfl(op) || isTensorFlow(layer->op) != isTensorFlow(op) ||
      (isReshaped && shapeOf(next->getResult(0)).back() != layer->channels()))
    return false;

  const int64_t rank = isReshaped ? rankOf(next->getResult(0)) : layer->rank;
  const int64_t axis = isReshaped ? rank - 1 : layer->channelAxis;
  Affine total{Array::filled(layer->channels(), 1), Array::filled(layer->channels(), 0)};
  for (const auto &[step, input] : llvm::reverse(chain)) {
    const std::optional<Affine> own = affineOf(step, input, rank, axis, layer->channels());
    if (!own)
      return false;
    total = then(total, *own);
  }
  const auto isFinite = [](double value) { return std::isfinite(value); };
  const bool isOnlyBias =
      !isTfl(op) && chain.size() == 1 && total.scale.isAll(1) && !isBatchNorm(op);
  if (isOnlyBias || !llvm::all_of(total.scale.values, isFinite) ||
      !llvm::all_of(total.offset.values, isFinite))
    return false;
  const Value fused =
      isTfl(op) ? tflLayer(*layer, total, op, edit) : foreignLayer(*layer, total, op, edit);
  return fused && edit.replace(fused);
}

} // namespace tac::optimizer
