// Rewrites of reductions and running sums.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::patterns {
namespace {

Results meanToAveragePool(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  const ArrayRef<int64_t> shape = shapeOf(input);
  Shape axes = literalIntegers(op->getOperand(1)).value_or(Shape());
  for (int64_t &axis : axes)
    axis = normalAxis(axis, rankOf(input)).value_or(-1);
  if (rankOf(input) != commonRank || !std::ranges::is_permutation(axes, Shape{1, 2}) ||
      ShapedType::isDynamicShape(shape.slice(1, 2)) ||
      getElementTypeOrSelf(input) != getElementTypeOrSelf(result))
    return {};
  const Value pooled =
      make.op(OpKind::AveragePool2D, input, withShape(input, {shape[0], 1, 1, shape[3]}),
              {make.integer("filter_height", shape[1]), make.integer("filter_width", shape[2]),
               make.integer("stride_h", 1), make.integer("stride_w", 1),
               make.string("padding", "VALID"), make.string(activationAttribute, "NONE")});
  return {make.reshape(pooled, shapeOf(result))};
}

/// In rising order, each once.
std::optional<Shape> reducedAxes(Operation *op) {
  std::optional<Shape> axes = literalAxes(op->getOperand(1), rankOf(op->getOperand(0)));
  if (!axes || axes->empty() || !isAllStatic(op))
    return std::nullopt;
  llvm::sort(*axes);
  axes->erase(llvm::unique(*axes), axes->end());
  return axes;
}

} // namespace

Results floatMeanToAveragePool(Operation *op, Replacement &make) {
  return isFloat32(op->getResult(0)) ? meanToAveragePool(op, make) : Results();
}

Results quantizedMeanToAveragePool(Operation *op, Replacement &make) {
  return isNarrow(op->getResult(0)) ? meanToAveragePool(op, make) : Results();
}

Results requantizeAfterMean(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  if (!isNarrow(input) || !isNarrow(result) ||
      getElementTypeOrSelf(input) == getElementTypeOrSelf(result))
    return {};
  const Value mean = make.recreate(op->getOperands(), withShape(input, shapeOf(result)));
  return {build::quantize(make, mean, getElementTypeOrSelf(result))};
}

Value withAxesKept(Operation *op, Replacement &make) {
  const std::optional<Shape> axes = reducedAxes(op);
  const Value result = op->getResult(0);
  Shape shape(shapeOf(op->getOperand(0)));
  // With `keep_dims`, LiteRT has another kernel for this case, which rounds differently.
  const bool isPooling = shape.size() == commonRank && axes == Shape{1, 2};
  if (!axes || integerAttribute(op, "keep_dims") != 0 || (isPooling && isQuantized(result)))
    return nullptr;
  for (const int64_t axis : *axes)
    shape[axis] = 1;
  return make.recreate(op->getOperands(), withShape(result, shape), make.flag("keep_dims", true));
}

Results keepReducedAxes(Operation *op, Replacement &make) {
  const Value kept = withAxesKept(op, make);
  return kept ? Results{make.reshape(kept, shapeOf(op->getResult(0)))} : Results();
}

Results reduceOneAxisAtATime(Operation *op, Replacement &make) {
  const std::optional<Shape> axes = reducedAxes(op);
  Value value = op->getOperand(0);
  const auto isLong = [&](int64_t axis) { return shapeOf(value)[axis] > 1; };
  if (!axes || llvm::count_if(*axes, isLong) < 2 || !isFloat32(value))
    return {};
  for (const int64_t axis : llvm::reverse(*axes))
    if (isLong(axis))
      value = build::reduce(make, infoOf(op).kind, value, axis);
  return {make.reshape(value, shapeOf(op->getResult(0)))};
}

Results mergeReducedAxes(Operation *op, Replacement &make) {
  const std::optional<Shape> axes = reducedAxes(op);
  const Value input = op->getOperand(0);
  if (!axes || rankOf(input) <= commonRank || !isFloat32(input))
    return {};
  Shape shape;
  Shape merged;
  std::optional<bool> wasReduced;
  for (const auto [axis, size] : llvm::enumerate(shapeOf(input))) {
    const bool isReduced = llvm::is_contained(*axes, static_cast<int64_t>(axis));
    if (size == 1)
      continue;
    if (std::exchange(wasReduced, isReduced) != isReduced) {
      if (isReduced)
        merged.push_back(std::ssize(shape));
      shape.push_back(1);
    }
    shape.back() *= size;
  }
  if (std::ssize(shape) > commonRank || merged.empty())
    return {};
  for (int64_t &axis : merged)
    axis += commonRank - std::ssize(shape);
  const Value reduced =
      build::reduce(make, infoOf(op).kind, make.reshape(input, padded(shape)), merged);
  return {make.reshape(reduced, shapeOf(op->getResult(0)))};
}

Results plainCumsum(Operation *op, Replacement &make) {
  constexpr int64_t summedAxis = 2;
  const ArrayRef<int64_t> shape = shapeOf(op->getOperand(0));
  const std::optional<Shape> axes = reducedAxes(op);
  if (!axes || axes->size() != 1 || shape[axes->front()] > build::mostIndices ||
      !isFloat32(op->getResult(0)))
    return {};
  const int64_t axis = axes->front();
  const int64_t length = shape[axis];
  const auto inOrder = [&](Value value) {
    return integerAttribute(op, "reverse") == 0
               ? value
               : build::gather(make, value, summedAxis,
                               llvm::to_vector(llvm::reverse(llvm::seq(length))));
  };
  Value value = inOrder(make.reshape(op->getOperand(0),
                                     {1, ShapedType::getNumElements(shape.take_front(axis)), length,
                                      ShapedType::getNumElements(shape.drop_front(axis + 1))}));
  if (integerAttribute(op, "exclusive") != 0)
    value = build::sliceAlong(make, build::pad(make, value, {0, 0, 0, 0, 1, 0, 0, 0}), summedAxis,
                              0, length);
  const Value along =
      make.constant(Array::filled({}, summedAxis), IntegerType::get(op->getContext(), 32));
  value = make.recreate({value, along}, value.getType(),
                        {make.flag("exclusive", false), make.flag("reverse", false)});
  return {make.reshape(inOrder(value), shape)};
}

} // namespace tac::patterns
