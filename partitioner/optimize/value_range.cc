#include "partitioner/optimize/value_range.h"

#include "partitioner/optimize/evaluation.h"
#include "partitioner/rewrites/operands.h"

#include <mlir/Dialect/Quant/IR/QuantTypes.h>
#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::optimizer {
namespace {

Interval hull(Interval a, Interval b) { return {std::min(a.low, b.low), std::max(a.high, b.high)}; }

Interval ofType(Value value) {
  if (auto type = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(value))) {
    const auto real = [&](int64_t stored) {
      return type.getScale() * static_cast<double>(stored - type.getZeroPoint());
    };
    return {real(type.getStorageTypeMin()), real(type.getStorageTypeMax())};
  }
  const ElementType element = ElementType::of(value.getType());
  if (element.kind == ElementType::Kind::Bool)
    return {0, 1};
  if (!element.isInteger() || isQuantized(value))
    return {};
  const double count = std::ldexp(1, element.bits);
  return element.kind == ElementType::Kind::Signed ? Interval{-count / 2, (count / 2) - 1}
                                                   : Interval{0, count - 1};
}

Interval ofConstant(Value value) {
  constexpr int64_t mostRead = 1 << 20;
  const bool isSmall = literalBytes(value) <= mostRead && isa<RankedTensorType>(value.getType()) &&
                       isStatic(value) && elementCount(value) <= mostRead;
  const std::optional<Array> array = isSmall ? realArray(value) : std::nullopt;
  if (!array)
    return ofType(value);
  const auto [low, high] = std::ranges::minmax(array->values);
  return {low, high};
}

Interval boundsOf(Value value, int depth);

/// For a function that is monotonic in each operand, the extremes are at the corners.
Interval atCorners(Operation *op, int depth) {
  const Interval a = boundsOf(op->getOperand(0), depth);
  const Interval b = op->getNumOperands() > 1 ? boundsOf(op->getOperand(1), depth) : a;
  const OpKind kind = arithmeticOf(op);
  if ((kind == OpKind::Div || kind == OpKind::FloorDiv) && b.low <= 0 && b.high >= 0)
    return {};
  Interval bounds{HUGE_VAL, -HUGE_VAL};
  for (const double x : {a.low, a.high})
    for (const double y : {b.low, b.high}) {
      const double corner = evaluate(op, {x, y});
      // Zero times infinity: the other corners have the extremes.
      if (!std::isnan(corner) || kind != OpKind::Mul)
        bounds = std::isnan(corner) ? Interval() : hull(bounds, {corner, corner});
    }
  return bounds.low <= bounds.high ? bounds : Interval();
}

Interval ofOp(OpResult result, int depth) {
  using enum generated::OpKind;
  Operation *op = result.getOwner();
  const auto operand = [&](unsigned index) { return boundsOf(op->getOperand(index), depth); };
  const OpKind arithmetic = arithmeticOf(op);
  if (arithmetic == Mul && op->getOperand(0) == op->getOperand(1))
    return {0, std::pow(operand(0).magnitude(), 2)};
  if (llvm::is_contained({Add, Cast, Div, Exp, FloorDiv, Logistic, Maximum, Minimum, Mul, Neg, Relu,
                          Relu0To1, Relu6, ReluN1To1, Sub, Tanh},
                         arithmetic))
    return atCorners(op, depth);
  if (arithmetic == Abs || arithmetic == Sqrt || arithmetic == Square ||
      arithmetic == SquaredDifference)
    return {0, arithmetic == Abs ? operand(0).magnitude() : HUGE_VAL};
  if (arithmetic == FloorMod && activationOf(op) == "NONE")
    return hull({0, 0}, operand(1));
  if (arithmetic == SelectV2)
    return hull(operand(1), operand(2));
  const OpKind kind = infoOf(op).kind;
  if (kind == ArgMax || kind == ArgMin || kind == Shape ||
      (kind == TopkV2 && result.getResultNumber() == 1))
    return {0, isAllStatic(op) ? static_cast<double>(elementCount(op->getOperand(0))) : INT32_MAX};
  if (kind == Softmax)
    return {0, 1};
  if ((kind == Concatenation || kind == Pack) && op->getNumOperands() > 0) {
    constexpr unsigned mostParts = 4;
    Interval bounds = op->getNumOperands() <= mostParts ? operand(0) : Interval();
    for (unsigned index = 1; index < std::min(mostParts, op->getNumOperands()); ++index)
      bounds = hull(bounds, operand(index));
    return bounds;
  }
  if (llvm::is_contained({BroadcastTo, Dequantize, ExpandDims, Gather, GatherNd, MaxPool2D,
                          ReduceMax, ReduceMin, Reshape, Slice, Squeeze, StridedSlice, Tile,
                          Transpose},
                         kind) &&
      activationOf(op) == "NONE")
    return operand(0);
  return llvm::StringSwitch<Interval>(activationOf(op))
      .Case("RELU", {0, HUGE_VAL})
      .Case("RELU6", {0, 6})
      .Default({});
}

Interval boundsOf(Value value, int depth) {
  if (isStoredConstant(value))
    return ofConstant(value);
  const Interval possible = ofType(value);
  if (depth == 0 || !isa<OpResult>(value))
    return possible;
  Interval bounds = ofOp(cast<OpResult>(value), depth - 1);
  if (isQuantized(value))
    return {std::clamp(bounds.low, possible.low, possible.high),
            std::clamp(bounds.high, possible.low, possible.high)};
  if (!ElementType::of(value.getType()).isFloat())
    bounds = {std::floor(bounds.low), std::ceil(bounds.high)};
  // An integer that leaves its type's range wraps around.
  return bounds.low >= possible.low && bounds.high <= possible.high ? bounds : possible;
}

} // namespace

Interval boundsOf(Value value) {
  constexpr int deepest = 6;
  return boundsOf(value, deepest);
}

} // namespace tac::optimizer
