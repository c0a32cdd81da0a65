// Changes what the window of a convolution or a pool slides over.

#include "dialect/attributes.h"
#include "dialect/foreign/op_attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/optimize/evaluation.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/optimize/value_range.h"
#include "partitioner/rewrites/builders.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::optimizer {
namespace {

struct Padding {
  Value input;
  /// Before and after each axis.
  Shape margins;
  double value = 0;

  bool spares(int64_t axis) const { return margins[2 * axis] == 0 && margins[(2 * axis) + 1] == 0; }
};

std::optional<Padding> paddingOf(Operation *op) {
  if (!op || op->getNumOperands() < 2)
    return std::nullopt;
  const OpKind kind = infoOf(op).kind;
  Padding padding{op->getOperand(0), {}};
  if (kind == OpKind::HloPad) {
    if (llvm::any_of(foreign::listAttribute(op, "interior_padding"), std::identity()))
      return std::nullopt;
    for (const auto [low, high] : llvm::zip(foreign::listAttribute(op, "edge_padding_low"),
                                            foreign::listAttribute(op, "edge_padding_high")))
      padding.margins.append({low, high});
  } else if (llvm::is_contained({OpKind::Pad, OpKind::Padv2, OpKind::TfPad, OpKind::TfPadV2},
                                kind)) {
    padding.margins = literalIntegers(op->getOperand(1)).value_or(Shape());
  }
  if (padding.margins.empty() || *llvm::min_element(padding.margins) < 0 ||
      getElementTypeOrSelf(padding.input) != getElementTypeOrSelf(op->getResult(0)))
    return std::nullopt;
  if (kind == OpKind::Pad || kind == OpKind::TfPad)
    return padding;
  const std::optional<double> value = constantScalar(op->getOperands().back());
  padding.value = value.value_or(0);
  return value ? std::optional(padding) : std::nullopt;
}

/// A window along one axis.
struct Slide {
  /// With its dilation.
  int64_t taps;
  int64_t stride;

  /// Whether "SAME" puts the window in the same places as these margins do.
  bool isSame(int64_t size, int64_t before, int64_t after) const {
    if (size < 1 || stride < 1 || size + before + after < taps)
      return false;
    const int64_t places = llvm::divideCeilSigned(size, stride);
    return places == ((size + before + after - taps) / stride) + 1 &&
           before == std::max<int64_t>(0, ((places - 1) * stride) + taps - size) / 2;
  }
};

/// Along height and width, for an op of `tfl` or of TensorFlow whose channels come last.
std::optional<std::array<Slide, 2>> slidesOf(Operation *op) {
  const bool isPool = op->getNumOperands() == 1;
  auto filter = isPool ? nullptr : dyn_cast<RankedTensorType>(op->getOperand(1).getType());
  if (!isPool && !(filter && filter.hasStaticShape() && filter.getRank() == commonRank))
    return std::nullopt;
  std::array<Slide, 2> slides{};
  for (const int64_t axis : {1, 2}) {
    const auto option = [&](StringRef height, StringRef width, StringRef list) {
      return isTfl(op) ? integerOf(op->getAttr(axis == 1 ? height : width)).value_or(1)
                       : foreign::elementOr(foreign::listAttribute(op, list), axis, 1);
    };
    const int64_t taps = isPool ? option("filter_height", "filter_width", "ksize")
                                : filter.getDimSize(isTfl(op) ? axis : axis - 1);
    slides[axis - 1] = {
        ((taps - 1) * option("dilation_h_factor", "dilation_w_factor", "dilations")) + 1,
        option("stride_h", "stride_w", "strides")};
  }
  return slides;
}

bool isSamePadding(Operation *op, const Padding &padding) {
  const auto slides = slidesOf(op);
  auto type = dyn_cast<RankedTensorType>(padding.input.getType());
  return slides && type && type.getRank() == commonRank &&
         llvm::all_of(llvm::seq(1, 3), [&](int axis) {
           return (*slides)[axis - 1].isSame(type.getDimSize(axis), padding.margins[2 * axis],
                                             padding.margins[(2 * axis) + 1]);
         });
}

bool recreateOn(Value input, Operation *op, ArrayRef<NamedAttribute> changes, Edit &edit) {
  SmallVector<Value> operands(op->getOperands());
  operands[0] = input;
  return edit.replace(edit.make().recreate(operands, op->getResultTypes(), changes));
}

/// HLO lists the margins of `axes`.
bool addMargins(Operation *op, const Padding &padding, ArrayRef<int64_t> axes, StringRef dilations,
                Edit &edit) {
  const int64_t rank = std::ssize(padding.margins) / 2;
  const auto isSpread = [](int64_t factor) { return factor != 1; };
  Shape margins = foreign::listAttribute(op, "padding");
  margins.resize(2 * axes.size(), 0);
  if (llvm::any_of(foreign::listAttribute(op, dilations), isSpread) ||
      llvm::any_of(axes, [&](int64_t axis) { return axis < 0 || axis >= rank; }) ||
      llvm::any_of(margins, [](int64_t margin) { return margin < 0; }) ||
      !llvm::all_of(llvm::seq(rank), [&](int64_t axis) {
        return llvm::is_contained(axes, axis) || padding.spares(axis);
      }))
    return false;
  for (auto [index, margin] : llvm::enumerate(margins))
    margin += padding.margins[(2 * axes[index / 2]) + (index % 2)];
  const auto type =
      RankedTensorType::get({std::ssize(axes), 2}, IntegerType::get(op->getContext(), 64));
  return recreateOn(padding.input, op,
                    NamedAttribute("padding", DenseElementsAttr::get(type, ArrayRef(margins))),
                    edit);
}

/// The filter for an input whose blocks of pixels have become channels. `margins` are the zeros
/// that go before it, along height and width.
Array blockedFilter(const Array &filter, ArrayRef<int64_t> shape, int64_t block,
                    ArrayRef<int64_t> margins) {
  Array wide = filter;
  for (const int64_t axis : {1, 2}) {
    const auto zeros = [&](int64_t size) {
      Shape own = wide.shape;
      own[axis] = size;
      return Array::filled(own, 0);
    };
    const int64_t before = margins[axis - 1];
    wide = Array::concatenated(
        {zeros(before), wide, zeros((shape[axis] * block) - before - wide.shape[axis])}, axis);
  }
  return wide.reshaped({shape[0], shape[1], block, shape[2], block, filter.shape[3]})
      .transposed({0, 1, 3, 2, 4, 5});
}

} // namespace

bool fusePad(Operation *op, Edit &edit) {
  using enum generated::OpKind;
  const OpKind kind = infoOf(op).kind;
  const bool isPool = kind == MaxPool2D || kind == TfMaxPool;
  if (!isPool && !llvm::is_contained({Conv2D, DepthwiseConv2D, HloConvolution, HloReduceWindow,
                                      TfConv2D, TfDepthwiseConv2dNative},
                                     kind))
    return false;
  const std::optional<Padding> padding = paddingOf(edit.producer(op->getOperand(0)));
  if (!padding)
    return false;
  if (kind == HloConvolution)
    return padding->value == 0 &&
           addMargins(op, *padding, foreign::convolutionLayouts(op)[0].spatial, "lhs_dilation",
                      edit);
  if (kind == HloReduceWindow)
    return op->getNumOperands() == 2 && constantScalar(op->getOperand(1)) == padding->value &&
           addMargins(op, *padding, llvm::to_vector(llvm::seq(std::ssize(padding->margins) / 2)),
                      "base_dilations", edit);

  // A pool passes over its padding, so the margins must never hold a window's maximum.
  const bool isNeutral =
      isPool ? padding->value <= std::max<double>(boundsOf(padding->input).low,
                                                  std::numeric_limits<float>::lowest())
             : padding->value == 0;
  // With float data and integer weights, the kernel quantizes its whole input by that input's
  // range.
  const bool isHybrid =
      !isPool && isTfl(op) && isQuantized(op->getOperand(1)) != isQuantized(padding->input);
  if (!isNeutral || isHybrid || stringOf(op->getAttr("padding")) != "VALID" ||
      stringOf(op->getAttr("data_format")) == "NCHW" ||
      std::ssize(padding->margins) != 2 * commonRank || !padding->spares(0) || !padding->spares(3))
    return false;
  Replacement &make = edit.make();
  if (isSamePadding(op, *padding))
    return recreateOn(padding->input, op, make.string("padding", "SAME"), edit);
  return isTensorFlow(op) && !isPool &&
         recreateOn(padding->input, op,
                    {make.string("padding", "EXPLICIT"),
                     {"explicit_paddings", Builder(op).getI64ArrayAttr(padding->margins)}},
                    edit);
}

bool isStridedOnFewChannels(Operation *op) {
  constexpr int64_t fewChannels = 4;
  return isOp(op, OpKind::Conv2D) && isAllFloat(op) && isAllStatic(op) &&
         rankOf(op->getOperand(0)) == commonRank && rankOf(op->getResult(0)) == commonRank &&
         integerAttribute(op, "stride_h") >= 2 && shapeOf(op->getOperand(0))[3] <= fewChannels;
}

bool useSpaceToDepth(Operation *op, Edit &edit) {
  if (!isStridedOnFewChannels(op))
    return false;
  const bool isSame = stringOf(op->getAttr("padding")) == "SAME";
  Padding padding{op->getOperand(0), Shape(2 * commonRank, 0)};
  if (const auto own = isSame ? std::nullopt : paddingOf(edit.soleProducer(padding.input));
      own && own->value == 0 && own->margins.size() == padding.margins.size() && own->spares(0) &&
      own->spares(3) && isStatic(own->input))
    padding = *own;
  const Value filter = op->getOperand(1);
  const ArrayRef<int64_t> in = shapeOf(padding.input);
  const ArrayRef<int64_t> out = shapeOf(op->getResult(0));
  const int64_t block = integerAttribute(op, "stride_h");
  const auto slides = slidesOf(op);
  if (!slides || shapeOf(filter)[3] != in[3] || !isStoredConstant(filter))
    return false;

  Shape shape = {out[3], 0, 0, in[3] * block * block};
  Shape filterMargins;
  Shape margins(2 * commonRank, 0);
  bool staysSame = true;
  for (const int64_t axis : {1, 2}) {
    const auto [taps, stride] = (*slides)[axis - 1];
    if (stride != block || taps != shapeOf(filter)[axis] || in[axis] % block != 0)
      return false;
    const int64_t before =
        isSame ? std::max<int64_t>(0, taps - block) / 2 : padding.margins[2 * axis];
    margins[2 * axis] = llvm::divideCeilSigned(before, block);
    filterMargins.push_back((margins[2 * axis] * block) - before);
    shape[axis] = llvm::divideCeilSigned(filterMargins.back() + taps, block);
    margins[(2 * axis) + 1] = out[axis] - 1 + shape[axis] - (in[axis] / block) - margins[2 * axis];
    staysSame &=
        Slide{shape[axis], 1}.isSame(in[axis] / block, margins[2 * axis], margins[(2 * axis) + 1]);
  }
  if (*llvm::min_element(margins) < 0)
    return false;
  Replacement &make = edit.make();
  const Value blocks =
      make.op(OpKind::SpaceToDepth, padding.input,
              withShape(padding.input, {in[0], in[1] / block, in[2] / block, shape[3]}),
              make.integer("block_size", block));
  const Value weights = make.constant(withShape(filter, shape), [&]() -> std::optional<Array> {
    const std::optional<Array> old = realArray(filter);
    return old ? std::optional(blockedFilter(*old, shape, block, filterMargins)) : std::nullopt;
  });
  return edit.replace(make.recreate(
      {staysSame ? blocks : build::pad(make, blocks, margins), weights, op->getOperand(2)},
      op->getResultTypes(),
      {make.integer("stride_h", 1), make.integer("stride_w", 1),
       make.string("padding", staysSame ? "SAME" : "VALID")}));
}

} // namespace tac::optimizer
