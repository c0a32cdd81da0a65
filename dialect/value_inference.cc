#include "dialect/value_inference.h"

#include "dialect/op_semantics.h"

#include <llvm/Support/MathExtras.h>

using namespace mlir;

namespace tac {
namespace {

constexpr int64_t longestList = 64;

using MaybeValue = std::optional<int64_t>;

MaybeValue sum(int64_t x, int64_t y) { return bounded(x + y); }
MaybeValue difference(int64_t x, int64_t y) { return bounded(x - y); }
MaybeValue product(int64_t x, int64_t y) { return bounded(x * y); }
MaybeValue larger(int64_t x, int64_t y) { return std::max(x, y); }
MaybeValue smaller(int64_t x, int64_t y) { return std::min(x, y); }
MaybeValue quotient(int64_t x, int64_t y) { return y == 0 ? MaybeValue() : bounded(x / y); }
MaybeValue floorQuotient(int64_t x, int64_t y) {
  return y == 0 ? MaybeValue() : bounded(llvm::divideFloorSigned(x, y));
}

template <MaybeValue (*Combine)(int64_t, int64_t)>
Shape pairwise(const OpView &op) {
  if (op.inputs.size() != 2)
    return {};
  const Shape a = valuesOf(op.input(0));
  const Shape b = valuesOf(op.input(1));
  Shape values;
  for (size_t i = 0; !a.empty() && !b.empty() && i < std::max(a.size(), b.size()); ++i)
    if (const MaybeValue value = Combine(a[i % a.size()], b[i % b.size()]))
      values.push_back(*value);
  return values;
}

/// The values of the first operand at these positions.
Shape valuesAt(const OpView &op, ArrayRef<int64_t> indices) {
  const Shape source = valuesOf(op.input(0));
  Shape values;
  for (const int64_t index : indices)
    if (const auto position = normalAxis(index, std::ssize(source)))
      values.push_back(source[*position]);
  return values;
}

Shape gathered(const OpView &op) { return valuesAt(op, valuesOf(op.input(1))); }

Shape sliced(const OpView &op) {
  Shape indices = valuesOf(op.input(1));
  if (indices.size() == 1)
    while (std::cmp_less(indices.size(), elementCount(op.output())))
      indices.push_back(indices.back() + 1);
  return valuesAt(op, indices);
}

Shape strideSliced(const OpView &op) {
  Shape indices;
  if (const auto spans = spansOf(op); spans && spans->size() == 1)
    for (int64_t i = 0; i < std::min(longestList, spans->front().length); ++i)
      indices.push_back(spans->front().first + (i * spans->front().stride));
  return valuesAt(op, indices);
}

Shape ofShape(const OpView &op) { return llvm::map_to_vector<4>(op.input(0).shape, bounded); }

Shape unchanged(const OpView &op) { return valuesOf(op.input(0)); }

Shape joined(const OpView &op) {
  Shape values;
  if (op.output().rank() == 1)
    for (const TensorFacts *input : op.inputs)
      llvm::append_range(values, valuesOf(*input));
  return values;
}

Shape multiplied(const OpView &op) {
  Shape values;
  for (const int64_t factor : valuesOf(op.input(0)))
    values = {bounded(factor * (values.empty() ? 1 : values[0]))};
  return values;
}

Shape broadcastArguments(const OpView &op) {
  return broadcastShape(valuesOf(op.input(0)), valuesOf(op.input(1)));
}

struct ValueRow {
  OpKind kind;
  Shape (*rule)(const OpView &);
};

#define GET_valueRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<ValueRow> valueRules(valueRows);

} // namespace

Shape valuesOf(const TensorFacts &tensor) {
  Operation *producer = tensor.constant && !tensor.absent ? tensor.value.getDefiningOp() : nullptr;
  if (!producer || !isLiteral(producer) || !tensor.contents.empty())
    return tensor.contents;
  auto literal = dyn_cast_if_present<DenseIntElementsAttr>(producer->getAttr("value"));
  Shape values;
  if (literal && literal.getNumElements() <= longestList)
    for (const APInt &value : literal)
      values.push_back(bounded(value.sextOrTrunc(64).getSExtValue()));
  return values;
}

Shape broadcastShape(ArrayRef<int64_t> a, ArrayRef<int64_t> b) {
  if (a.size() < b.size())
    std::swap(a, b);
  Shape shape(a);
  for (auto [size, other] : llvm::zip(llvm::reverse(shape), llvm::reverse(b)))
    size = size == 1 ? other : size;
  return shape;
}

std::optional<SmallVector<Span, 4>> spansOf(const OpView &op) {
  const Shape starts = valuesOf(op.input(1));
  const Shape stops = valuesOf(op.input(2));
  const Shape strides = valuesOf(op.input(3));
  if (starts.empty() || starts.size() != stops.size() || starts.size() != strides.size() ||
      llvm::is_contained(strides, 0) || op.integer("ellipsis_mask", 0) != 0 ||
      op.integer("new_axis_mask", 0) != 0 || op.integer("offset", 0) != 0)
    return std::nullopt;
  SmallVector<Span, 4> spans;
  for (size_t axis = 0; axis < op.input(0).shape.size(); ++axis) {
    const int64_t size = bounded(op.input(0).shape[axis]);
    if (axis >= starts.size()) {
      spans.push_back({0, 1, size, false});
      continue;
    }
    const auto masked = [&](StringRef mask) { return (op.integer(mask, 0) >> axis & 1) != 0; };
    const int64_t stride = strides[axis];
    const int64_t low = stride > 0 ? 0 : -1;
    const auto index = [&](int64_t i) { return std::clamp(i < 0 ? i + size : i, low, size + low); };
    const auto [start, stop] = stride > 0 ? std::pair(low, size) : std::pair(size - 1, low);
    const int64_t first = masked("begin_mask") ? start : index(starts[axis]);
    const int64_t end = masked("end_mask") ? stop : index(stops[axis]);
    const bool drops = masked("shrink_axis_mask");
    spans.push_back({first, stride,
                     drops ? 1 : std::max<int64_t>(0, llvm::divideCeilSigned(end - first, stride)),
                     drops});
  }
  return spans;
}

Shape inferContents(const OpView &op) {
  Shape values;
  if (!op.output().element.isInteger() || elementCount(op.output()) > longestList)
    return values;
  if (op.decomposition) {
    if (op.decomposition->kind == Decomposition::Kind::Equivalent &&
        op.decomposition->parts.size() <= 1)
      values = op.decomposition->parts.empty() ? valuesOf(op.input(0))
                                               : inferContents(op.decomposition->parts.front());
  } else if (const auto rule = valueRules[op.info->kind].rule) {
    values = rule(op);
  }
  return std::cmp_equal(values.size(), elementCount(op.output())) ? values : Shape();
}

} // namespace tac
