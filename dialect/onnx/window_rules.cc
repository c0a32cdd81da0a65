// Convolutions, pools, resampling and reductions.

#include "dialect/onnx/rules.h"

#include <numeric>

using namespace mlir;

namespace tac::onnx {
namespace {

/// A window along one spatial axis.
struct Window {
  Window(const Node &n, size_t axis, size_t axes)
      : stride(elementOr(n.numbers("strides"), axis, 1)),
        before(elementOr(n.numbers("pads"), axis, 0)),
        after(elementOr(n.numbers("pads"), axes + axis, 0)),
        isSame(n.word("auto_pad").starts_with("SAME")) {
    const double taps =
        elementOr(n.numbers("kernel_shape"), axis, n.input(1).size(static_cast<double>(axis + 2)));
    span = ((taps - 1) * elementOr(n.numbers("dilations"), axis, 1)) + 1;
  }

  double places(double size, bool roundsUp) const {
    if (isSame)
      return std::ceil(size / stride);
    const double steps = (size + before + after - span) / stride;
    // The last window must start before the padding at the end.
    if (roundsUp && std::ceil(steps) * stride < size + before)
      return std::ceil(steps) + 1;
    return (roundsUp ? std::ceil(steps) : std::floor(steps) + 1);
  }

  double stride;
  double before;
  double after;
  bool isSame;
  /// From the first tap to the last.
  double span;
};

/// The output's spatial sizes, for a rule to change. Sets its batch and channels.
MutableArrayRef<double> spatialSizes(Node &n, size_t rank) {
  if (rank < 2)
    return {};
  Numbers &shape = n.output().shape.emplace(n.input(0).shape.value_or(Numbers()));
  shape.resize(rank, unknown);
  return MutableArrayRef(shape)
      .drop_front(n.number("channels_last", 0) == 0 ? 2 : 1)
      .take_front(rank - 2);
}

void slideWindow(Node &n, size_t rank) {
  const MutableArrayRef<double> sizes = spatialSizes(n, rank);
  for (auto [axis, size] : llvm::enumerate(sizes))
    size = Window(n, axis, sizes.size()).places(size, n.number("ceil_mode", 0) != 0);
}

void setChannels(Node &n, double channels) {
  if (n.output().shape)
    (*n.output().shape)[1] = channels;
}

void reduceAlong(Node &n, const std::optional<Numbers> &axes) {
  const Tensor &input = n.input(0);
  const bool keeps = n.number("keepdims", 1) != 0;
  if (!input.shape || (!axes && !keeps))
    return;
  if (!axes || !llvm::all_of(*axes, isKnown)) {
    n.output().shape =
        Numbers(input.rank() - (keeps ? 0 : std::min(input.rank(), axes->size())), unknown);
    return;
  }
  Numbers &shape = n.output().shape.emplace();
  for (const auto [axis, size] : llvm::enumerate(*input.shape))
    if (!axes->empty() &&
        llvm::none_of(*axes, [&](double named) { return input.axis(named) == axis; }))
      shape.push_back(size);
    else if (keeps)
      shape.push_back(1);
}

/// The one factor with which a resize keeps the aspect ratio.
double commonScale(const Node &n, ArrayRef<double> axes, ArrayRef<double> sizes) {
  const bool fitsInside = n.word("keep_aspect_ratio_policy") == "not_larger";
  double common = fitsInside ? INT32_MAX : 0;
  for (const auto [axis, size] : llvm::zip(axes, sizes)) {
    const double scale = size / n.input(0).size(axis);
    if (!isKnown(scale))
      return unknown;
    common = fitsInside ? std::min(common, scale) : std::max(common, scale);
  }
  return common;
}

double bins(const Node &n, double length, bool isOneSidedByDefault) {
  return n.number("onesided", isOneSidedByDefault) == 0 ? length : std::floor(length / 2) + 1;
}

} // namespace

void convolution(Node &n) {
  slideWindow(n, std::max(n.input(0).rank(), n.input(1).rank()));
  setChannels(n, n.input(1).size(0));
}

void transposedConvolution(Node &n) {
  const MutableArrayRef<double> sizes =
      spatialSizes(n, std::max(n.input(0).rank(), n.input(1).rank()));
  const Numbers stated = n.numbers("output_shape");
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    const Window window(n, axis, sizes.size());
    if (stated.size() >= sizes.size())
      size = stated[stated.size() - sizes.size() + axis];
    else if (window.isSame)
      size *= window.stride;
    else
      size = (window.stride * (size - 1)) + window.span - window.before - window.after +
             elementOr(n.numbers("output_padding"), axis, 0);
  }
  setChannels(n, n.input(1).size(1) * n.number("group", 1));
}

void pool(Node &n) {
  slideWindow(n, n.numbers("kernel_shape").size() + 2);
  n.output(1) = {n.types().getI64Type(), n.output().shape};
}

void globalPool(Node &n) { std::ranges::fill(spatialSizes(n, n.input(0).rank()), 1); }

void regionPool(Node &n) {
  n.output().shape = {n.input(1).size(0), n.input(0).size(1), n.number("output_height", 1),
                      n.number("output_width", 1)};
}

void resize(Node &n) {
  const Tensor &input = n.input(0);
  if (!input.shape)
    return;
  Numbers axes = n.numbers("axes");
  if (axes.empty())
    llvm::append_range(axes, llvm::seq(input.rank()));
  const bool hasSizes = n.has(3) && n.input(3).count() != 0;
  // Before opset 11, the scales were the second operand.
  Numbers given = (hasSizes ? n.input(3).list() : n.numbers("scales", n.inputs.size() == 2 ? 1 : 2))
                      .value_or(Numbers());
  given.resize(axes.size(), unknown);
  const bool keepsRatio = n.word("keep_aspect_ratio_policy").starts_with("not_");
  Numbers &shape = n.output().shape.emplace(*input.shape);
  for (const auto [number, amount] : llvm::zip(axes, given)) {
    const std::optional<size_t> axis = input.axis(number);
    if (!axis)
      continue;
    double &size = shape[*axis];
    if (!hasSizes)
      size = std::floor(static_cast<float>(size * amount));
    else
      size = keepsRatio ? std::round(size * commonScale(n, axes, given)) : amount;
  }
}

void gridSample(Node &n) {
  for (auto [axis, size] : llvm::enumerate(spatialSizes(n, n.input(1).rank())))
    size = n.input(1).size(static_cast<double>(axis + 1));
}

void fourier(Node &n) {
  Tensor &result = n.output();
  constexpr double firstWithAxisOperand = 20;
  const double usual = n.number(opsetAttribute, 0) < firstWithAxisOperand ? 1 : -2;
  const std::optional<size_t> axis =
      n.input(0).axis(n.has(2) ? n.input(2).scalar() : n.number("axis", usual));
  if (n.input(0).rank() == 0)
    return;
  result.shape = axis ? *n.input(0).shape : Numbers(n.input(0).rank(), unknown);
  // The inverse of a one-sided transform is real.
  const bool isReal = n.number("inverse", 0) != 0 && n.number("onesided", 0) != 0;
  if (axis) {
    double &size = (*result.shape)[*axis];
    const double whole = isReal ? 2 * (size - 1) : size;
    const double length = n.has(1) ? n.input(1).scalar() : whole;
    size = isReal ? length : bins(n, length, false);
  }
  result.shape->back() = isReal ? 1 : 2;
}

void shortTimeFourier(Node &n) {
  const double length = n.has(3) ? n.input(3).scalar() : n.input(2).size(0);
  const double frames = std::floor((n.input(0).size(1) - length) / n.input(1).scalar()) + 1;
  n.output().shape = {n.input(0).size(0), frames, bins(n, length, true), 2};
}

void argReduction(Node &n) {
  reduceAlong(n, Numbers{n.number("axis", 0)});
  n.output().element = n.types().getI64Type();
}

void reduceValues(Node &n, Binary combine) {
  const std::optional<Numbers> axes = n.numbers("axes", 1);
  if (axes && axes->empty() && n.number("noop_with_empty_axes", 0) != 0) {
    sameShape(n);
    return;
  }
  reduceAlong(n, axes);
  const Numbers &values = n.input(0).values;
  if (n.output().count() != 1 || values.empty() || combine == notComputed ||
      !llvm::all_of(values, isKnown))
    return;
  n.output().values = {std::accumulate(values.begin() + 1, values.end(), values[0], combine)};
}

} // namespace tac::onnx
