#include "dialect/value_inference.h"

#include "dialect/op_semantics.h"

#include <llvm/Support/MathExtras.h>

using namespace mlir;

namespace tac {
namespace {

constexpr int64_t longestList = 64;

Shape combined(const OpView &op) {
  const Shape a = valuesOf(op.input(0));
  const Shape b = valuesOf(op.input(1));
  Shape values;
  for (size_t i = 0; !a.empty() && !b.empty() && i < std::max(a.size(), b.size()); ++i) {
    const int64_t x = a[i % a.size()];
    const int64_t y = b[i % b.size()];
    if (op.type == "add" || op.type == "sub")
      values.push_back(bounded(op.type == "add" ? x + y : x - y));
    else if (op.type == "mul")
      values.push_back(bounded(x * y));
    else if (op.type == "maximum" || op.type == "minimum")
      values.push_back(op.type == "maximum" ? std::max(x, y) : std::min(x, y));
    else if ((op.type == "div" || op.type == "floor_div") && y != 0)
      values.push_back(bounded(op.type == "div" ? x / y : llvm::divideFloorSigned(x, y)));
  }
  return values;
}

Shape picked(const OpView &op) {
  const Shape source = valuesOf(op.input(0));
  Shape indices = valuesOf(op.input(1));
  if (op.type == "slice" && indices.size() == 1) {
    while (std::cmp_less(indices.size(), elementCount(op.output())))
      indices.push_back(indices.back() + 1);
  } else if (op.type == "strided_slice") {
    indices.clear();
    if (const auto spans = spansOf(op); spans && spans->size() == 1 && !source.empty())
      for (int64_t i = 0; i < std::min(longestList, spans->front().length); ++i)
        indices.push_back(spans->front().first + (i * spans->front().stride));
  }
  Shape values;
  for (const int64_t index : indices)
    if (const auto position = normalAxis(index, static_cast<int64_t>(source.size())))
      values.push_back(source[*position]);
  return values;
}

} // namespace

Shape valuesOf(const TensorFacts &tensor) {
  Operation *producer = tensor.constant && !tensor.absent ? tensor.value.getDefiningOp() : nullptr;
  if (!producer || !isLiteral(producer))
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
  if (op.meaning) {
    if (op.meaning->kind == Meaning::Kind::Equivalent && op.meaning->parts.size() <= 1)
      values = op.meaning->parts.empty() ? valuesOf(op.input(0))
                                         : inferContents(op.meaning->parts.front());
  } else if (op.type == "shape") {
    for (const int64_t size : op.input(0).shape)
      values.push_back(bounded(size));
  } else if (llvm::is_contained({"cast", "expand_dims", "reshape", "squeeze"}, op.type)) {
    values = valuesOf(op.input(0));
  } else if (op.type == "concatenation" || op.type == "pack") {
    if (op.output().rank() == 1)
      for (const TensorFacts *input : op.inputs)
        llvm::append_range(values, valuesOf(*input));
  } else if (llvm::is_contained({"gather", "slice", "strided_slice"}, op.type)) {
    values = picked(op);
  } else if (op.type == "reduce_prod") {
    for (const int64_t factor : valuesOf(op.input(0)))
      values = {bounded(factor * (values.empty() ? 1 : values[0]))};
  } else if (op.type == "broadcast_args") {
    values = broadcastShape(valuesOf(op.input(0)), valuesOf(op.input(1)));
  } else if (op.inputs.size() == 2) {
    values = combined(op);
  }
  return std::cmp_equal(values.size(), elementCount(op.output())) ? values : Shape();
}

} // namespace tac
