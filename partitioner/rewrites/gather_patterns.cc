// Rewrites of the ops that look elements up by their indices.

#include "dialect/op_semantics.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

#include <cmath>
#include <numeric>

using namespace mlir;

namespace tac::patterns {
namespace {

/// Rows of a constant table, chosen at run time.
struct Lookup {
  Value table;
  Value indices;
};

std::optional<Lookup> lookupOf(Operation *op) {
  const bool isGather = isOp(op, OpKind::Gather);
  const Lookup lookup{op->getOperand(isGather ? 0 : 1), op->getOperand(isGather ? 1 : 0)};
  if (!isAllStatic(op) || !isStoredConstant(lookup.table) || isStoredConstant(lookup.indices) ||
      !getElementTypeOrSelf(lookup.indices).isSignlessInteger(32) ||
      normalAxis(integerAttribute(op, "axis"), rankOf(lookup.table)) != 0 ||
      integerAttribute(op, "batch_dims") != 0 || !areCopyable(op->getResults(), lookup.table))
    return std::nullopt;
  return lookup;
}

/// The row, among those of the table's first `depth` axes, that each group of indices stands for.
std::optional<Shape> flatIndices(Value indices, ArrayRef<int64_t> extents) {
  const std::optional<Array> given = storedArray(indices);
  if (!given)
    return std::nullopt;
  Shape rows(given->values.size() / extents.size(), 0);
  for (const auto [position, index] : llvm::enumerate(given->values)) {
    const int64_t extent = extents[position % extents.size()];
    if (index < 0 || index >= static_cast<double>(extent))
      return std::nullopt;
    int64_t &row = rows[position / extents.size()];
    row = (row * extent) + static_cast<int64_t>(index);
  }
  return rows;
}

} // namespace

Results flattenGatherIndices(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value indices = op->getOperand(1);
  const std::optional<int64_t> axis = normalAxis(integerAttribute(op, "axis"), rankOf(input));
  if (!axis || rankOf(indices) == 1 || integerAttribute(op, "batch_dims") != 0 ||
      !isStatic(input) || !isStatic(indices))
    return {};
  Shape shape(shapeOf(input));
  shape[*axis] = ShapedType::getNumElements(shapeOf(indices));
  const Value rows = make.recreate({input, make.reshape(indices, shape[*axis])},
                                   withShape(op->getResult(0), shape));
  return {make.reshape(rows, shapeOf(op->getResult(0)))};
}

Results updateSliceToSelect(Operation *op, Replacement &make) {
  const Value whole = op->getOperand(0);
  const Value update = op->getOperand(1);
  const Value starts = op->getOperand(2);
  const int64_t rank = rankOf(whole);
  if (!isAllStatic(op) || rank > commonRank || rankOf(update) != rank ||
      shapeOf(starts) != ArrayRef(rank) || !getElementTypeOrSelf(starts).isSignlessInteger(32) ||
      !areCopyable({update, op->getResult(0)}, whole))
    return {};
  // The op clamps each start, so the update cannot move along an axis that it fills.
  const auto axes = llvm::filter_to_vector(
      llvm::seq(rank), [&](int64_t axis) { return shapeOf(update)[axis] != shapeOf(whole)[axis]; });
  if (axes.size() != 1)
    return {};
  const int64_t axis = axes.front();
  const int64_t length = shapeOf(whole)[axis];
  const int64_t lastStart = length - shapeOf(update)[axis];
  if (lastStart < 0 || length > build::mostIndices)
    return {};

  const Value zero = make.integers({0});
  const auto atLeastZero = [&](Value x) { return build::binary(make, OpKind::Maximum, x, zero); };
  // Qualcomm's NPU has no `minimum` of integers, so x is clamped by its distance from the limit.
  const auto roomBelow = [&](Value limit, Value x) {
    return atLeastZero(build::binary(make, OpKind::Sub, limit, atLeastZero(x)));
  };
  Shape positions(length);
  std::iota(positions.begin(), positions.end(), -lastStart);
  const Value offsets = build::binary(
      make, OpKind::Add, make.integers(positions),
      roomBelow(make.integers({lastStart}), build::sliceAlong(make, starts, 0, axis, 1)));
  const Value lastRow = make.integers({shapeOf(update)[axis] - 1});
  const Value rows = build::binary(make, OpKind::Sub, lastRow, roomBelow(lastRow, offsets));

  Shape maskShape(rank, 1);
  maskShape[axis] = length;
  const Type mask = RankedTensorType::get({length}, IntegerType::get(op->getContext(), 1));
  const Value isUpdated = make.reshape(make.op(OpKind::Equal, {offsets, rows}, mask), maskShape);
  const Value spread = make.op(OpKind::Gather, {update, rows}, withShape(update, shapeOf(whole)),
                               {make.integer("axis", axis), make.integer("batch_dims", 0)});
  return {make.op(OpKind::SelectV2, {isUpdated, spread, whole}, op->getResult(0).getType())};
}

Results gatherToSlices(Operation *op, Replacement &make) {
  constexpr size_t mostRuns = 16;
  const Value input = op->getOperand(0);
  const std::optional<int64_t> axis = normalAxis(integerAttribute(op, "axis"), rankOf(input));
  if (!axis || !isAllStatic(op) || integerAttribute(op, "batch_dims") != 0 ||
      rankOf(input) > commonRank || !areCopyable(op->getResults(), input))
    return {};
  const std::optional<Shape> indices = flatIndices(op->getOperand(1), shapeOf(input)[*axis]);
  if (!indices)
    return {};
  SmallVector<Value> runs;
  for (ArrayRef<int64_t> rest = *indices; !rest.empty();) {
    int64_t length = 1;
    while (length < std::ssize(rest) && rest[length] == rest.front() + length)
      ++length;
    if (runs.size() == mostRuns)
      return {};
    runs.push_back(build::sliceAlong(make, input, *axis, rest.front(), length));
    rest = rest.drop_front(length);
  }
  return {make.reshape(build::concatenate(make, runs, *axis), shapeOf(op->getResult(0)))};
}

Results gatherNdToGather(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value indices = op->getOperand(1);
  if (!isAllStatic(op) || rankOf(indices) == 0 || shapeOf(indices).back() > rankOf(input) ||
      !areCopyable(op->getResults(), input))
    return {};
  const int64_t depth = shapeOf(indices).back();
  const ArrayRef<int64_t> extents = shapeOf(input).take_front(depth);
  const int64_t count = elementCount(indices) / depth;
  const std::optional<Shape> known = flatIndices(indices, extents);
  if (!known && depth != 1)
    return {};
  Shape shape(shapeOf(input).drop_front(depth - 1));
  shape.front() = ShapedType::getNumElements(extents);
  const Value table = make.reshape(input, shape);
  shape.front() = count;
  const Value rows =
      make.op(OpKind::Gather, {table, known ? make.integers(*known) : make.reshape(indices, count)},
              withShape(input, shape), {make.integer("axis", 0), make.integer("batch_dims", 0)});
  return {make.reshape(rows, shapeOf(op->getResult(0)))};
}

Results gatherToOneHot(Operation *op, Replacement &make) {
  // Indices pass through floats on a GPU, and fp16 holds no more integers than this exactly.
  constexpr int64_t mostRows = 2048;
  constexpr int64_t mostElements = 1 << 20;
  const Value result = op->getResult(0);
  const std::optional<Lookup> lookup = lookupOf(op);
  if (!lookup || !(isFloat32(result) || isQuantized(result)) ||
      shapeOf(lookup->table).front() > mostRows || elementCount(lookup->table) > mostElements)
    return {};
  const std::optional<Array> table = realArray(lookup->table);
  if (!table || !llvm::all_of(table->values, [](double value) { return std::isfinite(value); }))
    return {};

  const int64_t rows = table->shape.front();
  const int64_t width = elementCount(lookup->table) / rows;
  const int64_t count = elementCount(lookup->indices);
  const Type real = Float32Type::get(op->getContext());
  const Value depth = make.constant(Array::filled({}, static_cast<double>(rows)),
                                    getElementTypeOrSelf(lookup->indices));
  const Value choices = make.op(
      OpKind::OneHot, {make.reshape(lookup->indices, count), depth, make.scalar(1), make.scalar(0)},
      RankedTensorType::get({count, rows}, real), make.integer("axis", -1));
  Value found =
      make.op(OpKind::FullyConnected,
              {choices, make.constant(table->reshaped({rows, width}).transposed({1, 0}), real),
               make.floats(0.0F, width)},
              RankedTensorType::get({count, width}, real),
              {make.string(activationAttribute, "NONE"), make.string("weights_format", "DEFAULT"),
               make.flag("keep_num_dims", false)});
  if (isQuantized(result))
    found = build::quantize(make, found, getElementTypeOrSelf(result));
  return {make.reshape(found, shapeOf(result))};
}

Results gatherToEmbeddingLookup(Operation *op, Replacement &make) {
  const std::optional<Lookup> lookup = lookupOf(op);
  if (!lookup || !isFloat32(lookup->table) || rankOf(lookup->table) < 2)
    return {};
  Shape shape(shapeOf(lookup->table));
  shape.front() = elementCount(lookup->indices);
  const Value rows = make.op(OpKind::EmbeddingLookup,
                             {make.reshape(lookup->indices, shape.front()), lookup->table},
                             withShape(lookup->table, shape));
  return {make.reshape(rows, shapeOf(op->getResult(0)))};
}

} // namespace tac::patterns
