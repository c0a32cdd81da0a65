#include "partitioner/optimize/evaluation.h"

#include "dialect/foreign/op_attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/optimize/workspace.h"
#include "partitioner/rewrites/operands.h"

#include <mlir/IR/TypeUtilities.h>

#include <cmath>
#include <numeric>

using namespace mlir;

namespace tac::optimizer {
namespace {

using Numbers = ArrayRef<double>;
using MaybeArray = std::optional<Array>;

/// What a reduction does with two elements.
OpKind stepOf(OpKind reduction) {
  switch (reduction) {
  case OpKind::ReduceMax:
    return OpKind::Maximum;
  case OpKind::ReduceMin:
    return OpKind::Minimum;
  case OpKind::ReduceProd:
    return OpKind::Mul;
  default:
    return OpKind::Add;
  }
}

MaybeArray reduced(Operation *op, const Array &input) {
  const std::optional<Shape> axes = literalAxes(op->getOperand(1), input.rank());
  if (!axes)
    return std::nullopt;
  Shape order = llvm::to_vector<4>(llvm::seq(input.rank()));
  std::ranges::stable_partition(order,
                                [&](int64_t axis) { return !llvm::is_contained(*axes, axis); });
  const Array rows = input.transposed(order);
  const OpKind kind = infoOf(op).kind;
  Array result = Array::filled(shapeOf(op->getResult(0)), 0);
  const size_t length = rows.values.size() / result.values.size();
  if (length == 0)
    return std::nullopt;
  for (auto [index, value] : llvm::enumerate(result.values)) {
    const Numbers row = ArrayRef(rows.values).slice(index * length, length);
    value = std::accumulate(row.begin() + 1, row.end(), row.front(),
                            [&](double a, double b) { return evaluate(stepOf(kind), {a, b}); });
    value /= kind == OpKind::Mean ? static_cast<double>(length) : 1;
  }
  return result;
}

MaybeArray joined(Operation *op, MutableArrayRef<Array> parts) {
  const ArrayRef<int64_t> shape = shapeOf(op->getResult(0));
  const std::optional<int64_t> axis = normalAxis(integerAttribute(op, "axis"), std::ssize(shape));
  for (Array &part : parts) {
    if (axis && isOp(op, OpKind::Pack) && *axis <= part.rank())
      part.shape.insert(part.shape.begin() + *axis, 1);
    if (!axis || part.shape.size() != shape.size())
      return std::nullopt;
    Shape wanted(shape);
    wanted[*axis] = part.shape[*axis];
    if (part.shape != wanted)
      return std::nullopt;
  }
  return Array::concatenated(parts, *axis);
}

MaybeArray gathered(const Array &table, std::optional<int64_t> axis, const Array &indices) {
  const auto isValid = [&](double index) {
    return index >= 0 && index < static_cast<double>(table.shape[*axis]);
  };
  if (!axis || !llvm::all_of(indices.values, isValid) ||
      table.values.size() / table.shape[*axis] * indices.values.size() > Array::mostElements)
    return std::nullopt;
  return table.gathered(*axis, llvm::to_vector_of<int64_t>(indices.values));
}

MaybeArray tiled(const Array &input, ArrayRef<int64_t> shape) {
  if (input.shape.size() != shape.size())
    return std::nullopt;
  Shape spread;
  Shape repeated;
  for (const auto [size, total] : llvm::zip(input.shape, shape)) {
    spread.append({1, size});
    repeated.append({total / size, size});
  }
  return input.reshaped(spread).broadcast(repeated);
}

MaybeArray selected(ArrayRef<Array> operands, ArrayRef<int64_t> shape) {
  if (!llvm::all_of(operands,
                    [&](const Array &operand) { return broadcastsTo(operand.shape, shape); }))
    return std::nullopt;
  Array result = operands[0].broadcast(shape);
  const Array chosen = operands[1].broadcast(shape);
  const Array otherwise = operands[2].broadcast(shape);
  for (auto [value, x, y] : llvm::zip(result.values, chosen.values, otherwise.values))
    value = value != 0 ? x : y;
  return result;
}

/// One result of an op that cuts its input into parts.
MaybeArray part(OpResult result, const Array &input, std::optional<int64_t> axis) {
  const bool isUnpacked = isOp(result.getOwner(), OpKind::Unpack);
  const auto lengthOf = [&](Value own) { return isUnpacked ? 1 : shapeOf(own)[*axis]; };
  if (!axis || llvm::any_of(result.getOwner()->getResults(), [&](Value own) {
        return rankOf(own) != input.rank() - (isUnpacked ? 1 : 0);
      }))
    return std::nullopt;
  int64_t first = 0;
  for (const Value earlier : result.getOwner()->getResults().take_front(result.getResultNumber()))
    first += lengthOf(earlier);
  if (first + lengthOf(result) > input.shape[*axis])
    return std::nullopt;
  return input.gathered(*axis, llvm::to_vector(llvm::seq(first, first + lengthOf(result))));
}

/// For the ops that only move elements, or make them from a few numbers.
MaybeArray moved(OpResult result, MutableArrayRef<Array> operands) {
  Operation *op = result.getOwner();
  const ArrayRef<int64_t> shape = shapeOf(result);
  const Array &input = operands[infoOf(op).dataOperand];
  const auto axisIn = [&](const Array &operand) {
    return normalAxis(static_cast<int64_t>(operand.values.front()), input.rank());
  };
  const std::optional<int64_t> axis = normalAxis(integerAttribute(op, "axis"), input.rank());
  switch (infoOf(op).kind) {
  case OpKind::BroadcastTo:
    return broadcastsTo(input.shape, shape) ? MaybeArray(input.broadcast(shape)) : std::nullopt;
  case OpKind::Concatenation:
  case OpKind::Pack:
    return joined(op, operands);
  case OpKind::EmbeddingLookup:
    return gathered(operands[1], normalAxis(0, operands[1].rank()), operands[0]);
  case OpKind::Fill:
    return Array::filled(shape, operands[1].values.front());
  case OpKind::Gather:
    return gathered(input, axis, operands[1]);
  case OpKind::Range: {
    Array steps = Array::filled(shape, 0);
    std::iota(steps.values.begin(), steps.values.end(), 0);
    return steps.mapped(
        [&](double step) { return input.values[0] + (step * operands[2].values[0]); });
  }
  case OpKind::SelectV2:
    return selected(operands, shape);
  case OpKind::Split:
    return part(result, input, axisIn(operands[0]));
  case OpKind::SplitV:
    return part(result, input, axisIn(operands[2]));
  case OpKind::Tile:
    return tiled(input, shape);
  case OpKind::Unpack:
    return part(result, input, axis);
  default:
    const auto spans = literalSpans(op);
    return spans ? MaybeArray(input.sliced(*spans)) : std::nullopt;
  }
}

/// NaN, which no integer can be made from, stands for a dynamic dimension.
Array sizesOf(Value tensor) {
  Array sizes{{rankOf(tensor)}, {}};
  for (const int64_t size : shapeOf(tensor))
    sizes.values.push_back(ShapedType::isDynamic(size) ? NAN : static_cast<double>(size));
  return sizes;
}

bool onlyMoves(Operation *op) {
  using enum generated::OpKind;
  return llvm::is_contained({BroadcastTo, Concatenation, EmbeddingLookup, Fill, Gather, Pack, Range,
                             ReverseV2, SelectV2, Slice, Split, SplitV, StridedSlice, Tile, Unpack},
                            infoOf(op).kind) &&
         integerAttribute(op, "batch_dims") == 0 && activationOf(op) == "NONE";
}

MaybeArray constantArray(Value value, int depth);

/// For another dialect's op that moves the elements of its first operand.
MaybeArray movedConstant(Operation *op, Array input) {
  const OpKind kind = infoOf(op).kind;
  if (infoOf(op).mayBeMarker && kind != OpKind::QuantforkStats)
    return input;
  if (!isAllStatic(op) || elementCount(op->getOperand(0)) > Array::mostElements)
    return std::nullopt;
  const ArrayRef<int64_t> from = shapeOf(op->getOperand(0));
  const ArrayRef<int64_t> to = shapeOf(op->getResult(0));
  if (!broadcastsTo(input.shape, from))
    return std::nullopt;
  if (kind == OpKind::HloBroadcastInDim) {
    const Shape axes = foreign::listAttribute(op, "broadcast_dimensions");
    if (axes.size() != from.size() ||
        std::ranges::adjacent_find(axes, std::greater_equal()) != axes.end() ||
        (!axes.empty() && (axes.front() < 0 || axes.back() >= std::ssize(to))))
      return std::nullopt;
    Shape shape(to.size(), 1);
    for (const auto [axis, size] : llvm::zip(axes, padded(input.shape, 1, std::ssize(from))))
      shape[axis] = size;
    return input.reshaped(shape);
  }
  if (kind == OpKind::HloTranspose) {
    const Shape order = foreign::listAttribute(op, "permutation");
    if (std::ranges::is_permutation(order, llvm::to_vector(llvm::seq(std::ssize(from)))))
      return input.broadcast(from).transposed(order);
  }
  if (llvm::is_contained({OpKind::HloReshape, OpKind::TfExpandDims, OpKind::TfReshape}, kind) &&
      elementCount(op->getOperand(0)) == elementCount(op->getResult(0)))
    return input.broadcast(from).reshaped(to);
  return std::nullopt;
}

MaybeArray constantArray(Value value, int depth) {
  Operation *op = value.getDefiningOp();
  if (!op || depth == 0)
    return std::nullopt;
  if (isStoredConstant(value)) {
    const bool mayShrink = isOp(op, OpKind::HloConstant);
    const std::optional<double> uniform = mayShrink ? uniformValue(value) : std::nullopt;
    if (uniform)
      return Array::filled({}, *uniform);
    // A splat takes no room until it is read.
    constexpr int64_t largestSplat = 1 << 22;
    const ElementsAttr data = literalData(value);
    return data && data.isSplat() && data.getNumElements() > largestSplat ? std::nullopt
                                                                          : realArray(value);
  }
  if (isTfl(op) || op->getNumOperands() == 0 || op->getNumResults() != 1 || !isStateless(op))
    return std::nullopt;
  const bool isArithmetic = arithmeticOf(op) != OpKind::Unknown;
  SmallVector<Array, 3> operands;
  for (const Value operand : op->getOperands().take_front(isArithmetic ? 3 : 1)) {
    MaybeArray array = constantArray(operand, depth - 1);
    if (!array)
      return std::nullopt;
    operands.push_back(*std::move(array));
  }
  if (!isArithmetic)
    return movedConstant(op, std::move(operands.front()));
  return isFloat32(value) ? evaluateElementwise(op, operands) : std::nullopt;
}

} // namespace

bool canEvaluate(Operation *op) {
  const Value result = op->getResult(0);
  if (!holdsNumbers(result.getType()))
    return false;
  if (isReduction(infoOf(op).kind))
    return !isQuantized(result) && (isFloat32(result) || !isOp(op, OpKind::Mean));
  // LiteRT's kernel copies stored integers, whatever their scales are.
  if (isOp(op, OpKind::SelectV2) && isQuantized(result))
    return llvm::all_of(op->getOperands().drop_front(), isQuantized);
  // Other ops' can be moved only between tensors of one scale.
  const auto isAlike = [&](Value value) {
    return isQuantized(value) ? areCopyable(value, result)
                              : !isQuantized(result) || getElementTypeOrSelf(value).isInteger();
  };
  return arithmeticOf(op) != OpKind::Unknown ||
         (onlyMoves(op) && llvm::all_of(op->getOperands(), isAlike) &&
          llvm::all_of(op->getResults(), isAlike));
}

MaybeArray evaluateConstant(OpResult result) {
  Operation *op = result.getOwner();
  SmallVector<Array, 3> operands;
  for (const Value operand : op->getOperands()) {
    MaybeArray array = isQuantized(operand) ? storedArray(operand) : realArray(operand);
    if (Operation *source = operand.getDefiningOp(); isOp(source, OpKind::Shape))
      array = sizesOf(source->getOperand(0));
    if (array && shapeOf(operand) != ArrayRef(array->shape))
      return std::nullopt;
    if (!array)
      return std::nullopt;
    operands.push_back(*std::move(array));
  }
  if (isReduction(infoOf(op).kind))
    return reduced(op, operands.front());
  return onlyMoves(op) ? moved(result, operands) : evaluateElementwise(op, operands);
}

MaybeArray constantArray(Value value) {
  // Enough for a batch normalization that is written out.
  constexpr int deepest = 10;
  return constantArray(value, deepest);
}

std::optional<double> constantScalar(Value value) {
  if (isStoredConstant(value))
    return uniformValue(value);
  const MaybeArray array = constantArray(value);
  return array && !array->values.empty() && array->isAll(array->values.front())
             ? std::optional(array->values.front())
             : std::nullopt;
}

} // namespace tac::optimizer
