// Rewrites among the ops that only move data.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::patterns {
namespace {

/// LiteRT's SLICE kernel goes no higher.
constexpr int64_t highestSliceRank = 5;

/// `size` positions of one axis, and all of the others, which may be dynamic.
Value sliceAlong(Value input, int64_t axis, int64_t start, int64_t size, Replacement &make) {
  Shape begin(rankOf(input), 0);
  Shape sizes(rankOf(input), -1);
  Shape shape(shapeOf(input));
  begin[axis] = start;
  sizes[axis] = shape[axis] = size;
  return make.op(OpKind::Slice, {input, make.integers(begin), make.integers(sizes)},
                 withShape(input, shape));
}

/// Where the axis is not constant, the shapes tell it.
std::optional<int64_t> splitAxis(Value axis, Value input, Value part) {
  if (const std::optional<Shape> given = literalIntegers(axis))
    return given->size() == 1 ? normalAxis(given->front(), rankOf(input)) : std::nullopt;
  if (!isStatic(input) || !isStatic(part) || shapeOf(input) == shapeOf(part))
    return std::nullopt;
  return normalAxis(llvm::mismatch(shapeOf(input), shapeOf(part)).first - shapeOf(input).begin(),
                    rankOf(input));
}

} // namespace

Results packToConcatenation(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  const std::optional<int64_t> axis = normalAxis(integerAttribute(op, "axis"), rankOf(result));
  if (!axis || !isStatic(result) || !areCopyable(op->getOperands(), result) ||
      std::cmp_not_equal(shapeOf(result)[*axis], op->getNumOperands()))
    return {};
  Shape part(shapeOf(result));
  part.erase(part.begin() + *axis);
  if (!llvm::all_of(op->getOperands(),
                    [&](Value input) { return shapeOf(input) == ArrayRef(part); }))
    return {};

  // Concatenating along the axis after the new one gives the same layout in memory. If the new
  // axis is the last, the operands first get one of size 1.
  if (*axis == std::ssize(part))
    part.push_back(1);
  const auto inputs = llvm::map_to_vector(op->getOperands(),
                                          [&](Value input) { return make.reshape(input, part); });
  part[*axis] *= op->getNumOperands();
  const Value joined =
      make.op(OpKind::Concatenation, inputs, withShape(result, part),
              {make.integer("axis", *axis), make.string("fused_activation_function", "NONE")});
  return {make.reshape(joined, shapeOf(result))};
}

Results unpackToSlices(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const std::optional<int64_t> axis = normalAxis(integerAttribute(op, "axis"), rankOf(input));
  if (!axis || rankOf(input) > highestSliceRank || !areCopyable(op->getResults(), input) ||
      std::cmp_not_equal(shapeOf(input)[*axis], op->getNumResults()))
    return {};
  Shape shape(shapeOf(input));
  shape.erase(shape.begin() + *axis);
  Results results;
  for (const OpResult result : op->getResults())
    results.push_back(
        result.use_empty()
            ? nullptr
            : make.reshape(sliceAlong(input, *axis, result.getResultNumber(), 1, make), shape));
  return results;
}

Results splitToSlices(Operation *op, Replacement &make) {
  const bool isEven = isOp(op, OpKind::Split);
  const Value input = op->getOperand(isEven ? 1 : 0);
  const std::optional<int64_t> axis =
      splitAxis(op->getOperand(isEven ? 0 : 2), input, op->getResult(0));
  if (!axis || rankOf(input) > highestSliceRank || !areCopyable(op->getResults(), input))
    return {};
  Results results;
  int64_t start = 0;
  for (const Value result : op->getResults()) {
    if (rankOf(result) != rankOf(input) || ShapedType::isDynamic(shapeOf(result)[*axis]))
      return {};
    const int64_t size = shapeOf(result)[*axis];
    results.push_back(result.use_empty() ? nullptr : sliceAlong(input, *axis, start, size, make));
    start += size;
  }
  return start == shapeOf(input)[*axis] ? results : Results();
}

Results stridedSliceToSlice(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  const std::optional<Shape> starts = literalIntegers(op->getOperand(1));
  const std::optional<Shape> stops = literalIntegers(op->getOperand(2));
  const std::optional<Shape> strides = literalIntegers(op->getOperand(3));
  if (!starts || !stops || !strides || !isStatic(input) || !isStatic(result) ||
      rankOf(input) > highestSliceRank || !areCopyable(result, input) ||
      std::ssize(*starts) > rankOf(input) || stops->size() != starts->size() ||
      *strides != Shape(starts->size(), 1) || integerAttribute(op, "ellipsis_mask") != 0 ||
      integerAttribute(op, "new_axis_mask") != 0 || integerAttribute(op, "offset") != 0)
    return {};

  Shape begin(rankOf(input), 0);
  Shape sizes(shapeOf(input));
  for (const auto [axis, start, stop] : llvm::enumerate(*starts, *stops)) {
    const auto isSet = [&](StringRef mask) {
      return ((integerAttribute(op, mask) >> axis) & 1) != 0;
    };
    const int64_t extent = sizes[axis];
    const auto position = [&](int64_t index) {
      return std::clamp<int64_t>(index < 0 ? index + extent : index, 0, extent);
    };
    begin[axis] = isSet("begin_mask") ? 0 : position(start);
    const int64_t end = isSet("end_mask") ? extent : position(stop);
    sizes[axis] = isSet("shrink_axis_mask") ? 1 : end - begin[axis];
    if (sizes[axis] <= 0 || begin[axis] + sizes[axis] > extent)
      return {};
  }
  const Value part = make.op(OpKind::Slice, {input, make.integers(begin), make.integers(sizes)},
                             withShape(input, sizes));
  return {make.reshape(part, shapeOf(result))};
}

Results toReshape(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const ArrayRef<int64_t> shape = shapeOf(op->getResult(0));
  // What is squeezed must not depend on the sizes at run time.
  const auto withoutOnes = [](ArrayRef<int64_t> sizes) {
    return llvm::filter_to_vector(sizes, [](int64_t size) { return size != 1; });
  };
  const bool isAxisKnown = isOp(op, OpKind::Squeeze)
                               ? isStatic(input) || !elementsOf(op->getAttr("squeeze_dims")).empty()
                               : literalIntegers(op->getOperand(1)).has_value();
  if (!isAxisKnown || withoutOnes(shapeOf(input)) != withoutOnes(shape))
    return {};
  return {make.reshapeOp(input, shape)};
}

Results padToConcatenation(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  const std::optional<Shape> given = literalIntegers(op->getOperand(1));
  if (!given || !isAllStatic(op) || rankOf(input) > commonRank || !areCopyable(result, input) ||
      std::ssize(*given) != 2 * rankOf(input) || given->empty() || *llvm::min_element(*given) < 0)
    return {};
  auto quantized = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(input));
  double filler = quantized ? static_cast<double>(quantized.getZeroPoint()) : 0;
  if (isOp(op, OpKind::Padv2)) {
    const Value value = op->getOperand(2);
    const std::optional<Array> stored = quantized ? storedArray(value) : realArray(value);
    if (!stored || stored->values.size() != 1 || !areCopyable(value, input))
      return {};
    filler = stored->values.front();
  }

  const Shape margins = padded(*given, 0, 2 * commonRank);
  Value value = make.reshape(input, padded(shapeOf(input)));
  for (const int64_t axis : llvm::seq(commonRank)) {
    const auto marginOf = [&](int64_t size) {
      Shape shape(shapeOf(value));
      shape[axis] = size;
      return make.constant(withShape(result, shape), [&] { return Array::filled(shape, filler); });
    };
    SmallVector<Value> parts = {value};
    if (margins[2 * axis] > 0)
      parts.insert(parts.begin(), marginOf(margins[2 * axis]));
    if (margins[(2 * axis) + 1] > 0)
      parts.push_back(marginOf(margins[(2 * axis) + 1]));
    value = build::concatenate(make, parts, axis);
  }
  return {make.reshape(value, shapeOf(result))};
}

Results broadcastToTile(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const ArrayRef<int64_t> shape = shapeOf(op->getResult(0));
  if (!isAllStatic(op) || !areCopyable(op->getResults(), input) ||
      !broadcastsTo(shapeOf(input), shape))
    return {};
  return {build::tile(make, input, shape)};
}

Results stridesToGathers(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const auto spans = literalSpans(op);
  if (!spans || rankOf(input) > commonRank || !areCopyable(op->getResults(), input))
    return {};
  const auto isStrided = [](const Span &span) { return span.stride != 1 && span.length > 1; };
  Shape begin;
  Shape sizes;
  for (const auto [span, extent] : llvm::zip(*spans, shapeOf(input))) {
    if (isStrided(span) && span.length > build::mostIndices)
      return {};
    begin.push_back(isStrided(span) ? 0 : span.first);
    sizes.push_back(isStrided(span) ? extent : span.length);
  }
  Value value = build::slice(make, input, begin, sizes);
  for (const auto [axis, span] : llvm::enumerate(*spans)) {
    Shape indices;
    for (int64_t step = 0; isStrided(span) && step < span.length; ++step)
      indices.push_back(span.first + (step * span.stride));
    if (!indices.empty())
      value = build::gather(make, value, static_cast<int64_t>(axis), indices);
  }
  return {make.reshape(value, shapeOf(op->getResult(0)))};
}

} // namespace tac::patterns
