// Rewrites among the ops that only move data.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::patterns {
namespace {

/// LiteRT's SLICE kernel goes no higher.
constexpr int64_t highestSliceRank = 5;

int64_t integer(Operation *op, StringRef name) { return integerOf(op->getAttr(name)).value_or(0); }

/// The reader marks all 8-bit constants as narrow-range. Files do not store that, so it must not
/// make two types differ.
Type withFullRange(Type element) {
  auto type = dyn_cast<quant::UniformQuantizedType>(element);
  if (!type)
    return element;
  const unsigned bits = type.getStorageTypeIntegralWidth();
  return quant::UniformQuantizedType::get(
      type.getFlags(), type.getStorageType(), type.getExpressedType(), type.getScale(),
      type.getZeroPoint(), quant::QuantizedType::getDefaultMinimumForInteger(type.isSigned(), bits),
      quant::QuantizedType::getDefaultMaximumForInteger(type.isSigned(), bits));
}

/// The values have one type of element, scale included, and SLICE and CONCATENATION copy it.
bool areCopyable(ValueRange values, Value like) {
  const auto elementOf = [](Value value) { return withFullRange(getElementTypeOrSelf(value)); };
  return llvm::is_contained<StringRef>({"f32", "i8", "u8", "i16", "i32", "i64", "bool"},
                                       ElementType::of(like.getType()).name) &&
         llvm::all_of(values, [&](Value value) { return elementOf(value) == elementOf(like); });
}

/// `size` positions of one axis, and all of the others.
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
  const std::optional<int64_t> axis = normalAxis(integer(op, "axis"), rankOf(result));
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
  const std::optional<int64_t> axis = normalAxis(integer(op, "axis"), rankOf(input));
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
      *strides != Shape(starts->size(), 1) || integer(op, "ellipsis_mask") != 0 ||
      integer(op, "new_axis_mask") != 0 || integer(op, "offset") != 0)
    return {};

  Shape begin(rankOf(input), 0);
  Shape sizes(shapeOf(input));
  for (const auto [axis, start, stop] : llvm::enumerate(*starts, *stops)) {
    const auto isSet = [&](StringRef mask) { return ((integer(op, mask) >> axis) & 1) != 0; };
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

Results flattenGatherIndices(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value indices = op->getOperand(1);
  const std::optional<int64_t> axis = normalAxis(integer(op, "axis"), rankOf(input));
  if (!axis || rankOf(indices) == 1 || integer(op, "batch_dims") != 0 || !isStatic(input) ||
      !isStatic(indices))
    return {};
  Shape shape(shapeOf(input));
  shape[*axis] = ShapedType::getNumElements(shapeOf(indices));
  const Value rows = make.recreate({input, make.reshape(indices, shape[*axis])},
                                   withShape(op->getResult(0), shape));
  return {make.reshape(rows, shapeOf(op->getResult(0)))};
}

} // namespace tac::patterns
