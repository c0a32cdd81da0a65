// Rewrites of convolutions, and of the weights and biases of any layer.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::patterns {
namespace {

/// The same scales and zero points, stored in 8 bits. Null for other kinds of quantization.
Type withEightBits(Type element) {
  const Type storage = IntegerType::get(element.getContext(), 8);
  if (auto type = dyn_cast<quant::UniformQuantizedType>(element))
    return quant::UniformQuantizedType::get(type.getFlags(), storage, type.getExpressedType(),
                                            type.getScale(), type.getZeroPoint(), -INT8_MAX,
                                            INT8_MAX);
  if (auto type = dyn_cast<quant::UniformQuantizedPerAxisType>(element))
    return quant::UniformQuantizedPerAxisType::get(
        type.getFlags(), storage, type.getExpressedType(), type.getScales(), type.getZeroPoints(),
        type.getQuantizedDimension(), -INT8_MAX, INT8_MAX);
  return nullptr;
}

} // namespace

Results addConvolutionBias(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  if (!isAbsent(op->getOperand(2)) || !isAllFloat(op) || rankOf(result) != commonRank ||
      ShapedType::isDynamic(shapeOf(result).back()))
    return {};
  const Value zeros = make.floats(0.0F, shapeOf(result).back());
  return {make.recreate({op->getOperand(0), op->getOperand(1), zeros}, result.getType())};
}

Results splitOffBias(Operation *op, Replacement &make) {
  const unsigned position = infoOf(op).biasOperands.front();
  const Value bias = op->getOperand(position);
  if (!isAllFloat(op) || !isAllStatic(op) || isAbsent(bias) || isStoredConstant(bias) ||
      rankOf(bias) != 1 || !activationOpFor(activationOf(op)))
    return {};
  SmallVector<Value> operands(op->getOperands());
  operands[position] = make.floats(0.0F, shapeOf(bias));
  const Value product =
      make.recreate(operands, op->getResultTypes(), make.string(activationAttribute, "NONE"));
  return {build::binary(make, OpKind::Add, product, bias, activationOf(op))};
}

Results splitOffActivation(Operation *op, Replacement &make) {
  const std::optional<OpKind> kind = activationOpFor(activationOf(op));
  if (!kind || *kind == OpKind::Unknown || !isFloat32(op->getResult(0)))
    return {};
  return {build::unary(make, *kind,
                       make.recreate(op->getOperands(), op->getResultTypes(),
                                     make.string(activationAttribute, "NONE")))};
}

Results widenInt4Weights(Operation *op, Replacement &make) {
  SmallVector<Value> operands(op->getOperands());
  Value &weights = operands[infoOf(op).weightOperands.front()];
  const Type element = withEightBits(getElementTypeOrSelf(weights));
  // With float data the kernels for 4 and 8 bits quantize that data differently.
  if (ElementType::of(weights.getType()).name != "i4" || !element || !literalData(weights) ||
      !isQuantized(operands[infoOf(op).dataOperand]))
    return {};
  weights = make.derived(weights, RankedTensorType::get(shapeOf(weights), element),
                         [&] { return storedArray(weights); });
  return {make.recreate(operands, op->getResultTypes())};
}

Results foldDequantize(Operation *op, Replacement &make) {
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands) {
    Operation *source = operand.getDefiningOp();
    if (source && isOp(source, OpKind::Dequantize) && literalData(source->getOperand(0)) &&
        isQuantized(source->getOperand(0)) &&
        !isa<quant::UniformQuantizedSubChannelType>(getElementTypeOrSelf(source->getOperand(0))) &&
        !hasHiddenScales(source->getOperand(0)))
      operand = make.derived(source->getOperand(0), withShape(operand, shapeOf(operand)),
                             [&] { return realArray(operand); });
  }
  if (llvm::equal(operands, op->getOperands()))
    return {};
  return {make.recreate(operands, op->getResultTypes())};
}

Results repeatDepthwiseChannels(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const int64_t multiplier = integerAttribute(op, "depth_multiplier");
  if (!isAllStatic(op) || rankOf(input) != commonRank || multiplier <= 1 ||
      shapeOf(input).back() * multiplier > build::mostIndices ||
      !shapeOf(op->getResult(0)).take_back().equals(shapeOf(input).back() * multiplier))
    return {};
  const auto channels = llvm::map_to_vector(llvm::seq(shapeOf(input).back() * multiplier),
                                            [&](int64_t channel) { return channel / multiplier; });
  return {
      make.recreate({build::gather(make, input, 3, channels), op->getOperand(1), op->getOperand(2)},
                    op->getResultTypes(), make.integer("depth_multiplier", 1))};
}

Results transposeConvToConvolution(Operation *op, Replacement &make) {
  const Value filter = op->getOperand(1);
  const Value input = op->getOperand(2);
  const ArrayRef<int64_t> in = shapeOf(input);
  const ArrayRef<int64_t> taps = shapeOf(filter);
  const ArrayRef<int64_t> out = shapeOf(op->getResult(0));
  const Shape strides = {1, integerAttribute(op, "stride_h"), integerAttribute(op, "stride_w")};
  if (!isAllStatic(op) || !isFloat32(input) || !isFloat32(filter) || !isStoredConstant(filter) ||
      !llvm::all_equal({in.size(), taps.size(), out.size(), size_t{commonRank}}) ||
      *llvm::min_element(strides) < 1 || *llvm::max_element(strides) > INT8_MAX)
    return {};

  // Zeros after each pixel's channels become the pixels to its right, and those after each row
  // become the rows below.
  Value value = build::pad(make, input,
                           {0, 0, 0, 0, 0, in[2] * (strides[1] - 1), 0, in[3] * (strides[2] - 1)});
  value = make.reshape(value, {in[0], in[1] * strides[1], in[2] * strides[2], in[3]});
  Shape margins(2 * commonRank, 0);
  SmallVector<Span> flipped = {{0, 1, taps[0], false}, {}, {}, {0, 1, taps[3], false}};
  for (const int64_t axis : {1, 2}) {
    const int64_t reach =
        ((llvm::divideCeilSigned(out[axis], strides[axis]) - 1) * strides[axis]) + taps[axis];
    const bool isSame = stringOf(op->getAttr("padding")) == "SAME";
    const int64_t cropped = isSame ? std::max<int64_t>(0, reach - out[axis]) / 2 : 0;
    const int64_t needed = out[axis] + cropped;
    value = build::sliceAlong(make, value, axis, 0, std::min(needed, shapeOf(value)[axis]));
    margins[2 * axis] = taps[axis] - 1 - cropped;
    margins[(2 * axis) + 1] = needed - shapeOf(value)[axis];
    flipped[axis] = {taps[axis] - 1, -1, taps[axis], false};
  }
  const Value weights =
      make.rearranged(filter, taps, [&](const Array &array) { return array.sliced(flipped); });
  return {build::convolution(make, build::pad(make, value, margins), weights, op->getOperand(3),
                             activationOf(op))};
}

} // namespace tac::patterns
