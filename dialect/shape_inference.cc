#include "dialect/shape_inference.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"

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
  const int64_t channels =
      filter.absent ? input.dimension(3) : filter.dimension(op.type == "conv_2d" ? 0 : 3);
  return Shape{input.dimension(0), size(1, "filter_height", "stride_h", "dilation_h_factor"),
               size(2, "filter_width", "stride_w", "dilation_w_factor"), channels};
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

/// Ops that add one axis to their first operand.
MaybeShape withNewAxis(const OpView &op, size_t /*result*/) {
  Shape shape = op.input(0).shape;
  const int64_t rank = op.input(0).rank() + 1;
  const auto axis = op.type == "expand_dims" ? axisFrom(op.input(1), rank)
                                             : normalAxis(op.integer("axis", 0), rank);
  Shape size = {op.type == "pack" ? static_cast<int64_t>(op.inputs.size()) : 1};
  if (op.type == "one_hot")
    size = valuesOf(op.input(1));
  if (!axis || size.size() != 1)
    return std::nullopt;
  shape.insert(shape.begin() + *axis, size[0]);
  return shape;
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

MaybeShape split(const OpView &op, size_t result) {
  const bool even = op.type == "split";
  const TensorFacts &input = op.input(even ? 1 : 0);
  const auto axis = axisFrom(op.input(even ? 0 : 2), input.rank());
  const Shape sizes = even ? Shape() : valuesOf(op.input(1));
  if (!axis || (!even && sizes.size() != op.outputs.size()))
    return std::nullopt;
  Shape shape = input.shape;
  if (even)
    shape[*axis] /= static_cast<int64_t>(op.outputs.size());
  else
    shape[*axis] =
        sizes[result] >= 0 ? sizes[result] : bounded(shape[*axis]) - llvm::sum_of(sizes) - 1;
  return shape;
}

/// Ops whose second operand has one or two numbers for each axis.
MaybeShape perAxis(const OpView &op, size_t /*result*/) {
  const TensorFacts &input = op.input(0);
  const Shape values = valuesOf(op.input(1));
  const bool pads = op.type != "tile" && op.type != "transpose";
  if (values.size() != input.shape.size() * (pads ? 2 : 1))
    return std::nullopt;
  Shape shape = input.shape;
  for (auto [axis, size] : llvm::enumerate(shape))
    if (pads)
      size = bounded(size) + values[2 * axis] + values[(2 * axis) + 1];
    else
      size = op.type == "tile" ? bounded(size) * values[axis] : input.dimension(values[axis]);
  return shape;
}

MaybeShape resized(const OpView &op, size_t /*result*/) {
  const Shape size = valuesOf(op.input(1));
  if (size.size() != 2)
    return std::nullopt;
  return Shape{op.input(0).dimension(0), size[0], size[1], op.input(0).dimension(3)};
}

MaybeShape blocked(const OpView &op, size_t /*result*/) {
  const int64_t block = std::clamp<int64_t>(op.integer("block_size", 1), 1, INT16_MAX);
  const auto size = [&](int axis) { return bounded(op.input(0).dimension(axis)); };
  if (op.type == "space_to_depth")
    return Shape{size(0), size(1) / block, size(2) / block, size(3) * block * block};
  return Shape{size(0), size(1) * block, size(2) * block, size(3) / block / block};
}

MaybeShape spaceBatched(const OpView &op, size_t /*result*/) {
  Shape shape = op.input(0).shape;
  const Shape blocks = valuesOf(op.input(1));
  const Shape margins = valuesOf(op.input(2));
  if (blocks.empty() || blocks.size() >= shape.size() || margins.size() != 2 * blocks.size())
    return std::nullopt;
  const bool toBatch = op.type == "space_to_batch_nd";
  for (size_t axis = 0; axis < blocks.size(); ++axis) {
    const int64_t block = std::max<int64_t>(1, blocks[axis]);
    const int64_t margin = margins[2 * axis] + margins[(2 * axis) + 1];
    const int64_t size = bounded(shape[axis + 1]);
    shape[0] = toBatch ? bounded(shape[0]) * block : shape[0] / block;
    shape[axis + 1] = toBatch ? (size + margin) / block : (size * block) - margin;
  }
  return shape;
}

MaybeShape gathered(const OpView &op, size_t /*result*/) {
  const bool lookup = op.type == "embedding_lookup";
  const ArrayRef<int64_t> table = op.input(lookup ? 1 : 0).shape;
  const ArrayRef<int64_t> indices = op.input(lookup ? 0 : 1).shape;
  if (op.type == "gather_nd") {
    if (indices.empty() || std::cmp_greater(indices.back(), table.size()))
      return std::nullopt;
    Shape shape(indices.drop_back());
    llvm::append_range(shape, table.drop_front(indices.back()));
    return shape;
  }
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

Rule ruleFor(StringRef type) {
  static const llvm::StringMap<Rule> rules = [] {
    llvm::StringMap<Rule> result;
    const auto add = [&](Rule rule, std::initializer_list<StringRef> types) {
      for (const StringRef name : types)
        result[name] = rule;
    };
    add(broadcastAll, {"add",
                       "add_n",
                       "atan2",
                       "bitwise_xor",
                       "div",
                       "equal",
                       "floor_div",
                       "floor_mod",
                       "greater",
                       "greater_equal",
                       "less",
                       "less_equal",
                       "logical_and",
                       "logical_or",
                       "maximum",
                       "minimum",
                       "mul",
                       "not_equal",
                       "pow",
                       "prelu",
                       "right_shift",
                       "select_v2",
                       "squared_difference",
                       "sub"});
    add(likeFirst, {"abs",          "cast",
                    "ceil",         "complex_abs",
                    "cos",          "cumsum",
                    "dequantize",   "dynamic_update_slice",
                    "elu",          "exp",
                    "fake_quant",   "floor",
                    "gelu",         "hard_swish",
                    "imag",         "l2_normalization",
                    "leaky_relu",   "local_response_normalization",
                    "log",          "log_softmax",
                    "logical_not",  "logistic",
                    "neg",          "quantize",
                    "real",         "relu",
                    "relu6",        "relu_0_to_1",
                    "relu_n1_to_1", "reverse_sequence",
                    "reverse_v2",   "round",
                    "rsqrt",        "sign",
                    "sin",          "softmax",
                    "sqrt",         "square",
                    "tanh",         "zeros_like"});
    add(fromValues<0>, {"conv_3d_transpose", "fill", "random_standard_normal", "random_uniform",
                        "transpose_conv"});
    add(fromValues<1>, {"broadcast_to", "sparse_to_dense"});
    add(fromValues<2>, {"scatter_nd"});
    add(windowed, {"average_pool_2d", "conv_2d", "depthwise_conv_2d", "l2_pool_2d", "max_pool_2d"});
    add(fullyConnected, {"fully_connected"});
    add(batchMatmul, {"batch_matmul"});
    add(reduced, {"arg_max", "arg_min", "mean", "reduce_all", "reduce_any", "reduce_max",
                  "reduce_min", "reduce_prod", "sum"});
    add(reshaped, {"reshape"});
    add(squeezed, {"squeeze"});
    add(withNewAxis, {"expand_dims", "one_hot", "pack"});
    add(unpacked, {"unpack"});
    add(concatenated, {"concatenation"});
    add(split, {"split", "split_v"});
    add(perAxis, {"mirror_pad", "pad", "padv2", "tile", "transpose"});
    add(resized, {"resize_bilinear", "resize_nearest_neighbor"});
    add(blocked, {"depth_to_space", "space_to_depth"});
    add(spaceBatched, {"batch_to_space_nd", "space_to_batch_nd"});
    add(gathered, {"embedding_lookup", "gather", "gather_nd"});
    add(sliced, {"slice"});
    add(strideSliced, {"strided_slice"});
    add(ranged, {"range"});

    add(likeFirst, {"tf_executor.Enter", "tf_executor.Exit", "tf_executor.LoopCond",
                    "tf_executor.Switch", "tf_executor._SwitchN"});
    add(merged, {"tf_executor.Merge"});
    add(shapeOfShape, {"shape"});
    return result;
  }();
  return rules.lookup(type);
}

MaybeShape byRule(const OpView &op, size_t result) {
  const Rule rule = isLoop(op.op) ? carried : ruleFor(op.type);
  return rule ? rule(op, result) : std::nullopt;
}

MaybeShape byMeaning(const OpView &op, size_t result) {
  const Meaning &meaning = *op.meaning;
  if (meaning.shape)
    return result == 0 ? meaning.shape : std::nullopt;
  if (meaning.kind != Meaning::Kind::Equivalent)
    return std::nullopt;
  return meaning.parts.empty() ? carried(op, result) : byRule(meaning.parts.front(), result);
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

MaybeShape inferShape(const OpView &op, size_t result) {
  MaybeShape shape = op.meaning ? byMeaning(op, result) : byRule(op, result);
  return shape ? shape : followOpenDimensions(op, result);
}

} // namespace tac
