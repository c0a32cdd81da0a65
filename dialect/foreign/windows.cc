// Convolutions, pools and reductions, in any layout.

#include "dialect/foreign/decomposer.h"
#include "support/status.h"

#include <llvm/ADT/StringExtras.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// Each list has an entry for each axis that the window moves along, or is empty.
struct Window {
  int64_t stride(size_t axis) const { return std::max<int64_t>(1, elementOr(strides, axis, 1)); }
  int64_t dilation(size_t axis) const { return elementOr(dilations, axis, 1); }
  bool spreadsInput() const {
    return llvm::any_of(inputDilations, [](int64_t factor) { return factor > 1; });
  }
  StringRef padding() const {
    const auto isZero = [](int64_t margin) { return margin == 0; };
    return !isSame && llvm::all_of(margins, isZero) ? "VALID" : "SAME";
  }

  /// The result's size along an axis of `size`, for a window that is `taps` wide.
  int64_t places(size_t axis, int64_t size, int64_t taps) const {
    int64_t room = product(size - 1, elementOr(inputDilations, axis, 1));
    if (!isSame)
      room += elementOr(margins, 2 * axis, 0) + elementOr(margins, (2 * axis) + 1, 0) -
              product(taps - 1, dilation(axis));
    return (room / stride(axis)) + 1;
  }

  Shape strides;
  Shape dilations;
  Shape inputDilations;
  /// Before and after, for each axis.
  Shape margins;
  bool isSame = false;
};

/// The shape as [outer, spatial..., channels] with `count` spatial axes. Missing spatial axes are
/// 1, and surplus ones are merged into the first.
Shape channelsLast(const TensorFacts &tensor, const Layout &layout, size_t count) {
  Shape shape(count + 2, 1);
  shape.front() = tensor.dimension(layout.outer);
  shape.back() = tensor.dimension(layout.channels);
  for (const auto [back, axis] : llvm::enumerate(llvm::reverse(layout.spatial))) {
    int64_t &size = shape[back < count ? count - back : 1];
    size = product(size, tensor.dimension(axis));
  }
  return shape;
}

/// `axes` are the window's entries for the spatial axes.
void setWindow(Decomposer &d, const Window &window, ArrayRef<int64_t> axes) {
  d.set("padding", window.padding());
  for (const auto [name, axis] : llvm::zip(std::array{"w", "h", "d"}, llvm::reverse(axes))) {
    d.set(text("stride_{0}", name),
          std::max(window.stride(axis), elementOr(window.inputDilations, axis, 1)));
    d.set(text("dilation_{0}_factor", name), window.dilation(axis));
  }
}

struct Convolution {
  const TensorFacts *input = nullptr;
  const TensorFacts *filter = nullptr;
  /// Of the input, the filter and the result.
  std::array<Layout, 3> layouts;
  Window window;
  int64_t groups = 1;
  bool isTransposed = false;
};

Shape resultShape(const Convolution &c) {
  const auto &[in, taps, out] = c.layouts;
  Shape shape(out.spatial.size() + 2, 1);
  const auto put = [&](int64_t axis, int64_t size) {
    if (axis >= 0 && axis < std::ssize(shape))
      shape[axis] = size;
  };
  put(out.outer, c.input->dimension(in.outer));
  put(out.channels, c.filter->dimension(taps.outer));
  for (const auto [index, axis] : llvm::enumerate(out.spatial))
    put(axis, c.window.places(index, c.input->dimension(elementOr(in.spatial, index, 0)),
                              c.filter->dimension(elementOr(taps.spatial, index, 0))));
  return shape;
}

void addConvolution(Decomposer &d, const Convolution &c) {
  const size_t axes = c.layouts[0].spatial.size();
  const size_t count = axes > 2 ? 3 : 2;
  const TensorFacts *input = d.reshaped(*c.input, channelsLast(*c.input, c.layouts[0], count));
  Shape filter = channelsLast(*c.filter, c.layouts[1], count);
  const bool isDepthwise = c.groups > 1 && filter.back() == 1 && count == 2 && !c.isTransposed;
  if (axes > 3 || (c.groups > 1 && (count == 3 || c.isTransposed)))
    d.onlySimilar();
  if (c.isTransposed)
    filter.front() /= std::max<int64_t>(1, c.groups);
  if (isDepthwise)
    std::swap(filter.front(), filter.back());
  // In three dimensions the channels come last: in and out, or out and in if transposed.
  if (count == 3) {
    std::ranges::rotate(filter, filter.begin() + 1);
    if (c.isTransposed)
      std::swap(filter[3], filter[4]);
  }

  const TensorFacts *weights = d.reshaped(*c.filter, filter);
  const TensorFacts *result =
      d.reshaped(d.op.output(), channelsLast(d.op.output(), c.layouts[2], count));
  const OpKind plain = count == 3 ? OpKind::Conv3D : OpKind::Conv2D;
  if (c.isTransposed)
    d.addPart(count == 3 ? OpKind::Conv3DTranspose : OpKind::TransposeConv,
              {d.constant(result->shape), weights, input});
  else
    d.addPart(isDepthwise ? OpKind::DepthwiseConv2D : plain, {input, weights});
  d.result.parts.back().outputs = {result};
  setWindow(d, c.window, llvm::to_vector(llvm::seq(static_cast<int64_t>(axes))));
  if (isDepthwise)
    d.set("depth_multiplier", filter.back() / c.groups);
  d.result.shape = resultShape(c);
}

/// `taps` and the window have an entry for every axis of the input.
void addPool(Decomposer &d, OpKind kind, const Shape &taps, const Window &window) {
  const TensorFacts &input = d.op.input(0);
  Shape &shape = d.result.shape.emplace();
  Layout layout;
  // The other axes count as the batch if they come first, and else as channels.
  Shape others = {1, 1};
  for (int64_t axis = 0; axis < input.rank(); ++axis) {
    shape.push_back(window.places(axis, input.shape[axis], elementOr(taps, axis, 1)));
    int64_t &other = others[axis == 0 ? 0 : 1];
    if (elementOr(taps, axis, 1) > 1 || window.stride(axis) > 1)
      layout.spatial.push_back(axis);
    else
      other = product(other, input.shape[axis]);
    if (window.dilation(axis) > 1)
      d.onlySimilar();
  }
  if (layout.spatial.size() > 2 || window.spreadsInput())
    d.onlySimilar();
  const auto laidOut = [&](const TensorFacts &tensor) {
    Shape sizes = channelsLast(tensor, layout, 2);
    return d.reshaped(tensor, {others[0], sizes[1], sizes[2], others[1]});
  };
  d.addPart(kind, laidOut(input)).outputs = {laidOut(d.op.output())};
  setWindow(d, window, layout.spatial);
  const Shape filter = channelsLast(TensorFacts{.shape = taps}, layout, 2);
  d.set("filter_height", filter[1]);
  d.set("filter_width", filter[2]);
}

/// The one `tfl` op that a reduction applies; `OpKind::Unknown` if its body does more.
OpKind reducerOf(const Decomposer &d) {
  // A .tflite file holds the body as a subgraph.
  Region *body = d.op.op->getNumRegions() == 1 ? &d.op.op->getRegion(0) : nullptr;
  for (auto [role, callee] : d.context.calls.calleesOf(d.op.op))
    body = &callee.getBody();
  if (!body || !body->hasOneBlock() || !llvm::hasNItems(body->front(), 2))
    return OpKind::Unknown;
  Operation *step = &body->front().front();
  const DecompositionRow *declared = declarationOf(step);
  if (!declared)
    return infoOf(step).kind;
  return declared->parts.size() == 1 && !declared->isOnlySimilar ? declared->parts.front()
                                                                 : OpKind::Unknown;
}

/// The op that reduces whole axes by `reducer`; nothing if `tfl` has none.
std::optional<OpKind> reductionBy(OpKind reducer) {
  static const llvm::SmallDenseMap<int, OpKind, 8> reductions = {
      {OpKind::Add, OpKind::Sum},
      {OpKind::Mul, OpKind::ReduceProd},
      {OpKind::Maximum, OpKind::ReduceMax},
      {OpKind::Minimum, OpKind::ReduceMin},
      {OpKind::LogicalAnd, OpKind::ReduceAll},
      {OpKind::LogicalOr, OpKind::ReduceAny}};
  const auto found = reductions.find(reducer);
  return found == reductions.end() ? std::nullopt : std::optional(found->second);
}

/// A guess for a filter without a shape: three taps along each axis, and as many output channels
/// as input channels, unless the result declares its own.
Shape usualFilter(const Decomposer &d, const Convolution &c) {
  const auto &[data, taps, result] = c.layouts;
  Shape shape(taps.spatial.size() + 2, 3);
  const int64_t in = std::max<int64_t>(1, c.input->dimension(data.channels));
  const int64_t out = d.declaredSize(result.channels, std::ssize(shape)).value_or(in);
  shape[taps.channels] = in;
  shape[taps.outer] = d.kind() == OpKind::DepthwiseConv2D ? std::max<int64_t>(1, out / in) : out;
  return shape;
}

Window tensorFlowWindow(const Decomposer &d) {
  return {.strides = d.list("strides"),
          .dilations = d.list("dilations"),
          .margins = d.list("explicit_paddings"),
          .isSame = d.source("padding") == "SAME"};
}

/// `skipped` axes come before those that the attributes describe.
Window onnxWindow(const Decomposer &d, size_t skipped) {
  Window window{.strides = Shape(skipped, 1),
                .dilations = Shape(skipped, 1),
                .margins = Shape(2 * skipped, 0),
                .isSame = d.source("auto_pad").starts_with("SAME")};
  window.strides.append(d.list("strides"));
  window.dilations.append(d.list("dilations"));
  const Shape pads = d.list("pads");
  for (size_t axis = 0; axis < pads.size() / 2; ++axis)
    window.margins.append({pads[axis], pads[(pads.size() / 2) + axis]});
  return window;
}

} // namespace

void convolution(Decomposer &d) {
  const Window window{d.list("window_strides"), d.list("rhs_dilation"), d.list("lhs_dilation"),
                      d.list("padding")};
  addConvolution(d, {&d.op.input(0), &d.op.input(1), convolutionLayouts(d.op.op), window,
                     d.number("feature_group_count", 1), window.spreadsInput()});
  if (d.number("batch_group_count", 1) != 1)
    d.onlySimilar();
}

void tensorFlowConvolution(Decomposer &d) {
  Convolution c{.filter = &d.op.input(1), .isTransposed = d.kind() == OpKind::TransposeConv};
  c.input = &d.op.input(c.isTransposed ? 2 : 0);
  const bool isNamed3D = d.op.is(OpKind::TfConv3D) || d.op.is(OpKind::TfConv3DBackpropInputV2);
  const int64_t axes = isNamed3D || c.filter->rank() == 5 ? 3 : 2;
  const StringRef format = d.source("data_format");
  const bool isChannelsFirst = format.starts_with("NC") || format == "CHANNELS_FIRST";
  Layout data{.channels = isChannelsFirst ? 1 : axes + 1};
  Layout taps{.outer = c.isTransposed ? axes : axes + 1,
              .channels = c.isTransposed ? axes + 1 : axes};
  const Window full = tensorFlowWindow(d);
  c.window.isSame = full.isSame;
  for (int64_t index = 0; index < axes; ++index) {
    const int64_t axis = data.spatial.emplace_back(index + (isChannelsFirst ? 2 : 1));
    taps.spatial.push_back(index);
    c.window.strides.push_back(full.stride(axis));
    c.window.dilations.push_back(full.dilation(axis));
    c.window.margins.append(
        {elementOr(full.margins, 2 * axis, 0), elementOr(full.margins, (2 * axis) + 1, 0)});
  }
  c.layouts = {data, taps, data};

  if (Decomposer::isShapeless(*c.filter))
    c.filter = d.reshaped(*c.filter, usualFilter(d, c));
  const TensorFacts &filter = *c.filter;
  c.groups =
      c.input->dimension(data.channels) / std::max<int64_t>(1, filter.dimension(taps.channels));
  if (d.kind() == OpKind::DepthwiseConv2D) {
    c.groups = filter.dimension(2);
    c.filter = d.reshaped(filter, {filter.dimension(0), filter.dimension(1), 1,
                                   product(c.groups, filter.dimension(3))});
  }
  addConvolution(d, c);
  if (c.isTransposed)
    d.result.shape = d.asShapeOperand(d.op.input(0))->contents;
}

void reduce(Decomposer &d) {
  const std::optional<OpKind> reduction = reductionBy(reducerOf(d));
  // An argmax reduces values together with their positions, and uses only the positions.
  const TensorFacts &positions = d.op.input(1);
  const bool findsPosition = d.op.outputs.size() == 2 && positions.constant &&
                             positions.element.isInteger() && d.op.op->getResult(0).use_empty();
  if (!reduction && !findsPosition)
    d.onlySimilar();
  d.addPart(reduction.value_or(findsPosition ? OpKind::ArgMax : d.kind()),
            {&d.op.input(0), d.constant(d.list("dimensions"))});
}

void reduceWindow(Decomposer &d) {
  const Shape taps = d.list("window_dimensions");
  const Window window{d.list("window_strides"), d.list("window_dilations"),
                      d.list("base_dilations"), d.list("padding")};
  const OpKind reducer = reducerOf(d);
  // A running sum is a window that is as long as one axis, and starts before it.
  const auto isWide = [](int64_t size) { return size > 1; };
  const int64_t axis = llvm::find_if(taps, isWide) - taps.begin();
  if (reducer == OpKind::Add && llvm::count_if(taps, isWide) == 1 &&
      taps[axis] == d.op.input(0).dimension(axis) && d.op.output().shape == d.op.input(0).shape &&
      elementOr(window.margins, 2 * axis, 0) % (taps[axis] - 1) == 0) {
    d.addPart(OpKind::Cumsum, {&d.op.input(0), d.constant({axis})});
    return;
  }
  if (reducer != OpKind::Add && reducer != OpKind::Maximum)
    d.onlySimilar();
  addPool(d, reducer == OpKind::Add ? OpKind::AveragePool2D : d.kind(), taps, window);
}

void tensorFlowPool(Decomposer &d) {
  Window window = tensorFlowWindow(d);
  Shape taps = d.list("ksize");
  if (d.op.inputs.size() == 3) {
    taps = d.asShapeOperand(d.op.input(1))->contents;
    window.strides = d.asShapeOperand(d.op.input(2))->contents;
  }
  addPool(d, d.kind(), taps, window);
}

void onnxConvolution(Decomposer &d) {
  Convolution c{.input = &d.op.input(0),
                .filter = &d.op.input(1),
                .window = onnxWindow(d, 0),
                .isTransposed = d.kind() == OpKind::TransposeConv};
  Layout data{.channels = 1};
  for (int64_t axis = 2; axis < c.filter->rank(); ++axis)
    data.spatial.push_back(axis);
  c.layouts = {data, data, data};
  // A transposed filter starts with the input's channels, and has the outputs of one group.
  if (c.isTransposed)
    std::swap(c.layouts[1].outer, c.layouts[1].channels);
  else
    c.groups = d.number("group", 1);
  addConvolution(d, c);
}

void onnxPool(Decomposer &d) {
  const size_t skipped = d.number("channels_last", 0) == 0 ? 2 : 1;
  Shape taps(skipped, 1);
  taps.append(d.list("kernel_shape"));
  addPool(d, d.kind(), taps, onnxWindow(d, skipped));
}

} // namespace tac::foreign
