// Convolutions, pools and reductions, in any layout.

#include "dialect/foreign/translation.h"
#include "support/status.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace mlir;

namespace tac::foreign {
namespace {

/// Which axes are which. A filter's `outer` is its output channels, and its `channels` its input's.
struct Layout {
  int64_t outer = 0;
  int64_t channels = 0;
  Shape spatial;
};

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

  /// How many places a window of `taps` has along an axis of `size`.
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

/// [outer, spatial..., channels] with `count` spatial axes: the first are 1, or merged.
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
void setWindow(Translation &t, const Window &window, ArrayRef<int64_t> axes) {
  t.set("padding", window.padding());
  for (const auto [name, axis] : llvm::zip(std::array{"w", "h", "d"}, llvm::reverse(axes))) {
    t.set(text("stride_{0}", name),
          std::max(window.stride(axis), elementOr(window.inputDilations, axis, 1)));
    t.set(text("dilation_{0}_factor", name), window.dilation(axis));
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

void addConvolution(Translation &t, const Convolution &c) {
  const size_t axes = c.layouts[0].spatial.size();
  const size_t count = axes > 2 ? 3 : 2;
  const TensorFacts *input = t.reshaped(*c.input, channelsLast(*c.input, c.layouts[0], count));
  Shape filter = channelsLast(*c.filter, c.layouts[1], count);
  const bool isDepthwise = c.groups > 1 && filter.back() == 1 && count == 2 && !c.isTransposed;
  if (axes > 3 || (c.groups > 1 && (count == 3 || c.isTransposed)))
    t.onlySimilar();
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

  const TensorFacts *weights = t.reshaped(*c.filter, filter);
  const TensorFacts *result =
      t.reshaped(t.op.output(), channelsLast(t.op.output(), c.layouts[2], count));
  const StringRef plain = count == 3 ? "conv_3d" : "conv_2d";
  if (c.isTransposed)
    t.addPart(count == 3 ? "conv_3d_transpose" : "transpose_conv",
              {t.constant(result->shape), weights, input});
  else
    t.addPart(isDepthwise ? "depthwise_conv_2d" : plain, {input, weights});
  t.meaning.parts.back().outputs = {result};
  setWindow(t, c.window, llvm::to_vector(llvm::seq(static_cast<int64_t>(axes))));
  if (isDepthwise)
    t.set("depth_multiplier", filter.back() / c.groups);
  t.meaning.shape = resultShape(c);
}

/// From "b, 0, 1, f" or "0, 1, i, o".
Layout parseLayout(StringRef source) {
  Layout layout;
  const auto names = llvm::to_vector(llvm::split(source, ','));
  for (const auto [axis, padded] : llvm::enumerate(names)) {
    const StringRef name = padded.trim();
    if (size_t place = 0; llvm::to_integer(name, place, 10) && place < names.size()) {
      layout.spatial.resize(std::max(layout.spatial.size(), place + 1));
      layout.spatial[place] = static_cast<int64_t>(axis);
    } else if (name != "?") {
      (name == "b" || name == "o" ? layout.outer : layout.channels) = static_cast<int64_t>(axis);
    }
  }
  return layout;
}

std::array<Layout, 3> layoutsOf(const Translation &t) {
  StringRef source = t.source("dimension_numbers");
  if (!source.empty() && !source.contains('=')) {
    std::array<Layout, 3> layouts;
    for (Layout &layout : layouts) {
      source = source.split('[').second;
      layout = parseLayout(source.split(']').first);
    }
    return layouts;
  }
  const auto named = [&](StringRef tensor, StringRef outer, StringRef channels) {
    const auto axis = [&](StringRef role) {
      return t.number(text("{0}_{1}_dimension", tensor, role), 0);
    };
    return Layout{axis(outer), axis(channels), t.list(text("{0}_spatial_dimensions", tensor))};
  };
  return {named("input", "batch", "feature"), named("kernel", "output_feature", "input_feature"),
          named("output", "batch", "feature")};
}

/// `taps` and the window have an entry for every axis of the input.
void addPool(Translation &t, StringRef type, const Shape &taps, const Window &window) {
  const TensorFacts &input = t.op.input(0);
  Shape &shape = t.meaning.shape.emplace();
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
      t.onlySimilar();
  }
  if (layout.spatial.size() > 2 || window.spreadsInput())
    t.onlySimilar();
  const auto laidOut = [&](const TensorFacts &tensor) {
    Shape sizes = channelsLast(tensor, layout, 2);
    return t.reshaped(tensor, {others[0], sizes[1], sizes[2], others[1]});
  };
  t.addPart(type, laidOut(input)).outputs = {laidOut(t.op.output())};
  setWindow(t, window, layout.spatial);
  const Shape filter = channelsLast(TensorFacts{.shape = taps}, layout, 2);
  t.set("filter_height", filter[1]);
  t.set("filter_width", filter[2]);
}

/// The `tfl` type of the one op that a reduction applies; empty if its body does more.
StringRef reducerOf(const Translation &t) {
  // A .tflite file holds the body as a subgraph.
  Region *body = t.op.op->getNumRegions() == 1 ? &t.op.op->getRegion(0) : nullptr;
  for (auto [role, callee] : t.facts.calls().calleesOf(t.op.op))
    body = &callee.getBody();
  if (!body || !body->hasOneBlock() || !llvm::hasNItems(body->front(), 2))
    return "";
  Operation *step = &body->front().front();
  const KnownOp *known = lookUp(step);
  if (!known)
    return step->getName().stripDialect();
  return known->types.size() == 1 && !known->isOnlySimilar ? StringRef(known->types.front()) : "";
}

/// Three taps along each axis, and as many channels out as in unless the result's are declared.
Shape usualFilter(const Translation &t, const Convolution &c) {
  const auto &[data, taps, result] = c.layouts;
  Shape shape(taps.spatial.size() + 2, 3);
  const int64_t in = std::max<int64_t>(1, c.input->dimension(data.channels));
  const int64_t out = t.declaredSize(result.channels, std::ssize(shape)).value_or(in);
  shape[taps.channels] = in;
  shape[taps.outer] = t.type() == "depthwise_conv_2d" ? std::max<int64_t>(1, out / in) : out;
  return shape;
}

Window tensorFlowWindow(const Translation &t) {
  return {.strides = t.list("strides"),
          .dilations = t.list("dilations"),
          .margins = t.list("explicit_paddings"),
          .isSame = t.source("padding") == "SAME"};
}

} // namespace

void convolution(Translation &t) {
  const Window window{t.list("window_strides"), t.list("rhs_dilation"), t.list("lhs_dilation"),
                      t.list("padding")};
  addConvolution(t, {&t.op.input(0), &t.op.input(1), layoutsOf(t), window,
                     t.number("feature_group_count", 1), window.spreadsInput()});
  if (t.number("batch_group_count", 1) != 1)
    t.onlySimilar();
}

void tensorFlowConvolution(Translation &t) {
  Convolution c{.filter = &t.op.input(1), .isTransposed = t.type() == "transpose_conv"};
  c.input = &t.op.input(c.isTransposed ? 2 : 0);
  const int64_t axes = StringRef(t.op.type).contains("3D") || c.filter->rank() == 5 ? 3 : 2;
  const StringRef format = t.source("data_format");
  const bool isChannelsFirst = format.starts_with("NC") || format == "CHANNELS_FIRST";
  Layout data{.channels = isChannelsFirst ? 1 : axes + 1};
  Layout taps{.outer = c.isTransposed ? axes : axes + 1,
              .channels = c.isTransposed ? axes + 1 : axes};
  const Window full = tensorFlowWindow(t);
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

  if (Translation::isShapeless(*c.filter))
    c.filter = t.reshaped(*c.filter, usualFilter(t, c));
  const TensorFacts &filter = *c.filter;
  c.groups =
      c.input->dimension(data.channels) / std::max<int64_t>(1, filter.dimension(taps.channels));
  if (t.type() == "depthwise_conv_2d") {
    c.groups = filter.dimension(2);
    c.filter = t.reshaped(filter, {filter.dimension(0), filter.dimension(1), 1,
                                   product(c.groups, filter.dimension(3))});
  }
  addConvolution(t, c);
  if (c.isTransposed)
    t.meaning.shape = t.settled(t.op.input(0))->contents;
}

void reduce(Translation &t) {
  StringRef type = llvm::StringSwitch<StringRef>(reducerOf(t))
                       .Case("add", "sum")
                       .Case("mul", "reduce_prod")
                       .Case("maximum", "reduce_max")
                       .Case("minimum", "reduce_min")
                       .Case("logical_and", "reduce_all")
                       .Case("logical_or", "reduce_any")
                       .Default("");
  // Values are reduced together with their positions, of which only the positions are wanted.
  const TensorFacts &positions = t.op.input(1);
  const bool findsPosition = t.op.outputs.size() == 2 && positions.constant &&
                             positions.element.isInteger() && t.op.op->getResult(0).use_empty();
  if (type.empty() && !findsPosition)
    t.onlySimilar();
  if (type.empty())
    type = findsPosition ? "arg_max" : t.type();
  t.addPart(type, {&t.op.input(0), t.constant(t.list("dimensions"))});
}

void reduceWindow(Translation &t) {
  const Shape taps = t.list("window_dimensions");
  const Window window{t.list("window_strides"), t.list("window_dilations"),
                      t.list("base_dilations"), t.list("padding")};
  const StringRef reducer = reducerOf(t);
  // A running sum is a window that is as long as one axis, and starts before it.
  const auto isWide = [](int64_t size) { return size > 1; };
  const int64_t axis = llvm::find_if(taps, isWide) - taps.begin();
  if (reducer == "add" && llvm::count_if(taps, isWide) == 1 &&
      taps[axis] == t.op.input(0).dimension(axis) && t.op.output().shape == t.op.input(0).shape &&
      elementOr(window.margins, 2 * axis, 0) % (taps[axis] - 1) == 0) {
    t.addPart("cumsum", {&t.op.input(0), t.constant({axis})});
    return;
  }
  if (reducer != "add" && reducer != "maximum")
    t.onlySimilar();
  addPool(t, reducer == "add" ? "average_pool_2d" : t.type(), taps, window);
}

void tensorFlowPool(Translation &t) {
  Window window = tensorFlowWindow(t);
  Shape taps = t.list("ksize");
  if (t.op.inputs.size() == 3) {
    taps = t.settled(t.op.input(1))->contents;
    window.strides = t.settled(t.op.input(2))->contents;
  }
  addPool(t, t.type(), taps, window);
}

} // namespace tac::foreign
