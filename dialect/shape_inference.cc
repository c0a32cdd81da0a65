#include "dialect/shape_inference.h"

#include "dialect/attributes.h"

#include <llvm/Support/MathExtras.h>

using namespace mlir;

namespace tac {
namespace {

using MaybeShape = std::optional<Shape>;
using Rule = MaybeShape (*)(const OpView &, size_t result);

std::optional<int64_t> axisFrom(const TensorFacts &operand, int64_t rank) {
  const Shape values = valuesOf(operand);
  return values.size() == 1 ? normalAxis(values[0], rank) : std::nullopt;
}

MaybeShape broadcastAll(const OpView &op, size_t /*result*/) {
  Shape shape;
  for (const TensorFacts *input : op.inputs)
    shape = broadcastShape(shape, input->shape);
  return shape;
}

MaybeShape likeFirst(const OpView &op, size_t /*result*/) { return op.input(0).shape; }

template <size_t Operand>
MaybeShape fromValues(const OpView &op, size_t /*result*/) {
  Shape shape = valuesOf(op.input(Operand));
  return shape.empty() ? std::nullopt : MaybeShape(shape);
}

MaybeShape windowed(const OpView &op, size_t /*result*/) {
  const TensorFacts &input = op.input(0);
  const TensorFacts &filter = op.input(1);
  const auto size = [&](int axis, StringRef window, StringRef stride, StringRef dilation) {
    const int64_t taps = filter.absent ? op.integer(window, 1) : bounded(filter.dimension(axis));
    const int64_t span = op.word("padding") == "SAME" ? 0 : (taps - 1) * op.integer(dilation, 1);
    return llvm::divideCeilSigned(std::max<int64_t>(1, bounded(input.dimension(axis)) - span),
                                  std::max<int64_t>(1, op.integer(stride, 1)));
  };
  return Shape{input.dimension(0), size(1, "filter_height", "stride_h", "dilation_h_factor"),
               size(2, "filter_width", "stride_w", "dilation_w_factor"), input.dimension(3)};
}

/// `ChannelAxis` is the filter's axis for the channels of the result.
template <int ChannelAxis>
MaybeShape convolved(const OpView &op, size_t result) {
  MaybeShape shape = windowed(op, result);
  if (!op.input(1).absent)
    shape->back() = op.input(1).dimension(ChannelAxis);
  return shape;
}

MaybeShape fullyConnected(const OpView &op, size_t /*result*/) {
  const TensorFacts &weights = op.input(1);
  Shape shape = op.input(0).shape;
  if (op.integer("keep_num_dims", 0) == 0 || shape.empty())
    shape = {elementCount(op.input(0)) / std::max<int64_t>(1, weights.dimension(-1)), 0};
  shape.back() = weights.dimension(0);
  return shape;
}

MaybeShape batchMatmul(const OpView &op, size_t /*result*/) {
  const TensorFacts &x = op.input(0);
  const TensorFacts &y = op.input(1);
  if (x.rank() < 2 || y.rank() < 2)
    return std::nullopt;
  Shape shape = broadcastShape(ArrayRef(x.shape).drop_back(2), ArrayRef(y.shape).drop_back(2));
  shape.push_back(x.dimension(op.integer("adj_x", 0) != 0 ? -1 : -2));
  shape.push_back(y.dimension(op.integer("adj_y", 0) != 0 ? -2 : -1));
  return shape;
}

MaybeShape reduced(const OpView &op, size_t /*result*/) {
  const Shape axes = valuesOf(op.input(1));
  if (axes.empty())
    return std::nullopt;
  const TensorFacts &input = op.input(0);
  Shape shape;
  for (int64_t axis = 0; axis < input.rank(); ++axis)
    if (!llvm::is_contained(axes, axis) && !llvm::is_contained(axes, axis - input.rank()))
      shape.push_back(input.shape[axis]);
    else if (op.integer("keep_dims", 0) != 0)
      shape.push_back(1);
  return shape;
}

MaybeShape reshaped(const OpView &op, size_t /*result*/) {
  Shape shape = valuesOf(op.input(1));
  if (auto type = dyn_cast<RankedTensorType>(op.output().value.getType()); type && shape.empty())
    shape.assign(type.getShape().begin(), type.getShape().end());
  const auto isOpen = [](int64_t size) { return size < 0; };
  if (llvm::count_if(shape, isOpen) > 1 || (shape.empty() && elementCount(op.input(0)) != 1))
    return std::nullopt;
  int64_t rest = elementCount(op.input(0));
  for (const int64_t size : shape)
    rest /= std::max<int64_t>(1, size);
  std::ranges::replace_if(shape, isOpen, std::max<int64_t>(1, rest));
  return shape;
}

MaybeShape squeezed(const OpView &op, size_t /*result*/) {
  const TensorFacts &input = op.input(0);
  const ArrayRef<Attribute> axes = elementsOf(op.op->getAttr("squeeze_dims"));
  Shape shape;
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    const auto isThis = [&](Attribute listed) {
      return integerOf(listed) == axis || integerOf(listed) == axis - input.rank();
    };
    if (axes.empty() ? input.shape[axis] != 1 : llvm::none_of(axes, isThis))
      shape.push_back(input.shape[axis]);
  }
  return shape;
}

MaybeShape withNewAxis(Shape shape, std::optional<int64_t> axis, int64_t size) {
  if (!axis)
    return std::nullopt;
  shape.insert(shape.begin() + *axis, size);
  return shape;
}

MaybeShape expanded(const OpView &op, size_t /*result*/) {
  return withNewAxis(op.input(0).shape, axisFrom(op.input(1), op.input(0).rank() + 1), 1);
}

MaybeShape packed(const OpView &op, size_t /*result*/) {
  return withNewAxis(op.input(0).shape, normalAxis(op.integer("axis", 0), op.input(0).rank() + 1),
                     std::ssize(op.inputs));
}

MaybeShape oneHot(const OpView &op, size_t /*result*/) {
  const Shape depth = valuesOf(op.input(1));
  if (depth.size() != 1)
    return std::nullopt;
  return withNewAxis(op.input(0).shape, normalAxis(op.integer("axis", 0), op.input(0).rank() + 1),
                     depth[0]);
}

MaybeShape unpacked(const OpView &op, size_t /*result*/) {
  Shape shape = op.input(0).shape;
  if (const auto axis = normalAxis(op.integer("axis", 0), op.input(0).rank()))
    shape.erase(shape.begin() + *axis);
  return shape;
}

MaybeShape concatenated(const OpView &op, size_t /*result*/) {
  Shape shape = op.input(0).shape;
  if (const auto axis = normalAxis(op.integer("axis", 0), op.input(0).rank()))
    for (const TensorFacts *input : llvm::drop_begin(op.inputs))
      shape[*axis] = bounded(shape[*axis]) + bounded(input->dimension(*axis));
  return shape;
}

MaybeShape splitEvenly(const OpView &op, size_t /*result*/) {
  Shape shape = op.input(1).shape;
  const auto axis = axisFrom(op.input(0), std::ssize(shape));
  if (!axis)
    return std::nullopt;
  shape[*axis] /= std::ssize(op.outputs);
  return shape;
}

MaybeShape splitBySizes(const OpView &op, size_t result) {
  Shape shape = op.input(0).shape;
  const auto axis = axisFrom(op.input(2), std::ssize(shape));
  const Shape sizes = valuesOf(op.input(1));
  if (!axis || sizes.size() != op.outputs.size())
    return std::nullopt;
  // A size of -1 takes what the others leave.
  shape[*axis] =
      sizes[result] >= 0 ? sizes[result] : bounded(shape[*axis]) - llvm::sum_of(sizes) - 1;
  return shape;
}

/// For an op whose second operand has `count` numbers for each axis. `resize` is given an axis's
/// size and its numbers.
MaybeShape perAxis(const OpView &op, size_t count,
                   function_ref<int64_t(int64_t, ArrayRef<int64_t>)> resize) {
  Shape shape = op.input(0).shape;
  const Shape values = valuesOf(op.input(1));
  if (values.size() != shape.size() * count)
    return std::nullopt;
  for (auto [axis, size] : llvm::enumerate(shape))
    size = resize(bounded(size), ArrayRef(values).slice(axis * count, count));
  return shape;
}

MaybeShape padded(const OpView &op, size_t /*result*/) {
  return perAxis(op, 2, [](int64_t size, auto margins) { return size + margins[0] + margins[1]; });
}

MaybeShape tiled(const OpView &op, size_t /*result*/) {
  return perAxis(op, 1, [](int64_t size, auto multiple) { return size * multiple[0]; });
}

MaybeShape transposed(const OpView &op, size_t /*result*/) {
  return perAxis(op, 1, [&](int64_t, auto source) { return op.input(0).dimension(source[0]); });
}

MaybeShape resized(const OpView &op, size_t /*result*/) {
  const Shape size = valuesOf(op.input(1));
  if (size.size() != 2)
    return std::nullopt;
  return Shape{op.input(0).dimension(0), size[0], size[1], op.input(0).dimension(3)};
}

int64_t blockSize(const OpView &op) {
  return std::clamp<int64_t>(op.integer("block_size", 1), 1, INT16_MAX);
}

MaybeShape spaceToDepth(const OpView &op, size_t /*result*/) {
  const int64_t block = blockSize(op);
  const auto size = [&](int axis) { return bounded(op.input(0).dimension(axis)); };
  return Shape{size(0), size(1) / block, size(2) / block, size(3) * block * block};
}

MaybeShape depthToSpace(const OpView &op, size_t /*result*/) {
  const int64_t block = blockSize(op);
  const auto size = [&](int axis) { return bounded(op.input(0).dimension(axis)); };
  return Shape{size(0), size(1) * block, size(2) * block, size(3) / block / block};
}

template <bool ToBatch>
MaybeShape spaceBatched(const OpView &op, size_t /*result*/) {
  Shape shape = op.input(0).shape;
  const Shape blocks = valuesOf(op.input(1));
  const Shape margins = valuesOf(op.input(2));
  if (blocks.empty() || blocks.size() >= shape.size() || margins.size() != 2 * blocks.size())
    return std::nullopt;
  for (size_t axis = 0; axis < blocks.size(); ++axis) {
    const int64_t block = std::max<int64_t>(1, blocks[axis]);
    const int64_t margin = margins[2 * axis] + margins[(2 * axis) + 1];
    const int64_t size = bounded(shape[axis + 1]);
    shape[0] = ToBatch ? bounded(shape[0]) * block : shape[0] / block;
    shape[axis + 1] = ToBatch ? (size + margin) / block : (size * block) - margin;
  }
  return shape;
}

MaybeShape gatheredNd(const OpView &op, size_t /*result*/) {
  const ArrayRef<int64_t> table = op.input(0).shape;
  const ArrayRef<int64_t> indices = op.input(1).shape;
  if (indices.empty() || std::cmp_greater(indices.back(), table.size()))
    return std::nullopt;
  Shape shape(indices.drop_back());
  llvm::append_range(shape, table.drop_front(indices.back()));
  return shape;
}

template <size_t TableOperand, size_t IndexOperand>
MaybeShape gathered(const OpView &op, size_t /*result*/) {
  const ArrayRef<int64_t> table = op.input(TableOperand).shape;
  const ArrayRef<int64_t> indices = op.input(IndexOperand).shape;
  const auto axis = normalAxis(op.integer("axis", 0), static_cast<int64_t>(table.size()));
  const auto shared = static_cast<size_t>(op.integer("batch_dims", 0));
  if (!axis || shared > indices.size())
    return std::nullopt;
  Shape shape(table.take_front(*axis));
  llvm::append_range(shape, indices.drop_front(shared));
  llvm::append_range(shape, table.drop_front(*axis + 1));
  return shape;
}

MaybeShape sliced(const OpView &op, size_t /*result*/) {
  const Shape start = valuesOf(op.input(1));
  Shape shape = valuesOf(op.input(2));
  if (shape.size() != op.input(0).shape.size())
    return std::nullopt;
  for (auto [axis, size] : llvm::enumerate(shape))
    if (size < 0)
      size = bounded(op.input(0).shape[axis]) - (axis < start.size() ? start[axis] : 0);
  return shape;
}

MaybeShape strideSliced(const OpView &op, size_t /*result*/) {
  const auto spans = spansOf(op);
  if (!spans)
    return std::nullopt;
  Shape shape;
  for (const Span &span : *spans)
    if (!span.dropsAxis)
      shape.push_back(span.length);
  return shape;
}

MaybeShape ranged(const OpView &op, size_t /*result*/) {
  Shape bounds;
  for (const TensorFacts *input : op.inputs)
    llvm::append_range(bounds, valuesOf(*input));
  if (bounds.size() != 3 || bounds[2] == 0)
    return std::nullopt;
  return Shape{llvm::divideCeilSigned(bounds[1] - bounds[0], bounds[2])};
}

MaybeShape carried(const OpView &op, size_t result) { return op.input(result).shape; }

MaybeShape merged(const OpView &op, size_t result) {
  const auto *known = llvm::find_if(op.inputs, [](auto *input) { return !input->shape.empty(); });
  return result == 0 && known != op.inputs.end() ? (*known)->shape : Shape();
}

MaybeShape shapeOfShape(const OpView &op, size_t /*result*/) { return Shape{op.input(0).rank()}; }

struct ShapeRow {
  OpKind kind;
  Rule rule;
};

#define GET_shapeRows_IMPL
#include <dialect/op_tables.inc>

constexpr OpTable<ShapeRow> shapeRules(shapeRows);

MaybeShape byDecomposition(const OpView &op, size_t result) {
  const Decomposition &decomposition = *op.decomposition;
  if (decomposition.shape)
    return result == 0 ? decomposition.shape : std::nullopt;
  if (decomposition.kind != Decomposition::Kind::Equivalent)
    return std::nullopt;
  return decomposition.parts.empty() ? carried(op, result)
                                     : shapeByRule(decomposition.parts.front(), result);
}

/// Without a rule, open dimensions follow an operand whose same dimensions are open, as a batch
/// or a sequence length does.
MaybeShape followOpenDimensions(const OpView &op, size_t result) {
  auto type = dyn_cast<RankedTensorType>(op.output(result).value.getType());
  for (const TensorFacts *input : op.inputs) {
    auto inputType = input->absent ? nullptr : dyn_cast<RankedTensorType>(input->value.getType());
    const auto isShared = [&](int64_t axis) {
      return !type.isDynamicDim(axis) || (axis < input->rank() && inputType.isDynamicDim(axis));
    };
    if (type && inputType && llvm::all_of(llvm::seq(type.getRank()), isShared)) {
      Shape shape = input->shape;
      shape.resize(type.getRank(), 1);
      return shape;
    }
  }
  return std::nullopt;
}

} // namespace

MaybeShape shapeByRule(const OpView &op, size_t result) {
  const Rule rule = shapeRules[op.info->kind].rule;
  return rule ? rule(op, result) : std::nullopt;
}

MaybeShape inferShape(const OpView &op, size_t result) {
  MaybeShape shape = op.decomposition ? byDecomposition(op, result) : shapeByRule(op, result);
  return shape ? shape : followOpenDimensions(op, result);
}

} // namespace tac
