// Rewrites that compute the same thing in another way.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

#include <numeric>

using namespace mlir;

namespace tac::patterns {
namespace {

RankedTensorType asFloat(Value value) {
  return RankedTensorType::get(shapeOf(value), Float32Type::get(value.getContext()));
}

/// Kernels take the scale of a bias to be the product of those of the input and the filter, and
/// never read its own.
Value floatBias(Value bias, Value input, Value filter, Replacement &make) {
  const std::optional<Array> stored = storedArray(bias);
  auto inputType = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(input));
  auto uniform = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(filter));
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(getElementTypeOrSelf(filter));
  if (!stored || isFloat32(bias) || !inputType ||
      !(uniform || (perAxis && perAxis.getScales().size() == stored->values.size())))
    return nullptr;
  std::vector<float> reals;
  for (const auto [channel, number] : llvm::enumerate(stored->values))
    reals.push_back(
        static_cast<float>(number * inputType.getScale() *
                           (uniform ? uniform.getScale() : perAxis.getScales()[channel])));
  return make.floats(reals, shapeOf(bias));
}

} // namespace

Results subToAdd(Operation *op, Replacement &make) {
  if (!isAllFloat(op))
    return {};
  const Value subtrahend = op->getOperand(1);
  Value negated;
  if (const std::optional<Array> values = storedArray(subtrahend))
    negated = make.constant(values->mapped(std::negate()), getElementTypeOrSelf(subtrahend));
  else
    negated = make.op(OpKind::Mul, {subtrahend, make.scalar(-1)}, subtrahend.getType(),
                      make.string(activationAttribute, "NONE"));
  return {make.op(OpKind::Add, {op->getOperand(0), negated}, op->getResult(0).getType(),
                  NamedAttribute(activationAttribute, op->getAttr(activationAttribute)))};
}

Results squaredDifferenceToSubAndMul(Operation *op, Replacement &make) {
  if (!isAllFloat(op))
    return {};
  const Type type = op->getResult(0).getType();
  const Value difference =
      make.op(OpKind::Sub, op->getOperands(), type, make.string(activationAttribute, "NONE"));
  return {make.op(OpKind::Mul, {difference, difference}, type,
                  make.string(activationAttribute, "NONE"))};
}

Results decompose(Operation *op, Replacement &make) {
  const Value x = op->getOperand(0);
  if (!isAllFloat(op) || !isAllStatic(op) || rankOf(x) == 0 || activationOf(op) != "NONE")
    return {};
  const auto unary = [&](OpKind kind, Value input) { return build::unary(make, kind, input); };
  const auto binary = [&](OpKind kind, Value a, Value b) {
    return build::binary(make, kind, a, b);
  };
  const auto overLastAxis = [&](OpKind kind, Value input) {
    return build::reduce(make, kind, input, rankOf(x) - 1);
  };
  switch (infoOf(op).kind) {
  case OpKind::Prelu: {
    const Value negative = binary(OpKind::Minimum, x, make.scalar(0));
    const Value scaled = binary(OpKind::Mul, negative, op->getOperand(1));
    return {binary(OpKind::Add, unary(OpKind::Relu, x), scaled)};
  }
  case OpKind::LogSoftmax: {
    const Value shifted = binary(OpKind::Sub, x, overLastAxis(OpKind::ReduceMax, x));
    const Value total = overLastAxis(OpKind::Sum, unary(OpKind::Exp, shifted));
    return {binary(OpKind::Sub, shifted, unary(OpKind::Log, total))};
  }
  case OpKind::L2Normalization: {
    // That of LiteRT's kernel.
    constexpr float leastNorm = 1e-6F;
    const Value norm = unary(OpKind::Sqrt, overLastAxis(OpKind::Sum, unary(OpKind::Square, x)));
    return {binary(OpKind::Div, x, binary(OpKind::Maximum, norm, make.scalar(leastNorm)))};
  }
  case OpKind::Softmax: {
    auto beta = op->getAttrOfType<FloatAttr>("beta");
    if (beta.getValueAsDouble() == 1)
      return {};
    const Value scaled = binary(OpKind::Mul, x, make.scalar(beta.getValue().convertToFloat()));
    return {make.recreate(scaled, x.getType(),
                          NamedAttribute("beta", FloatAttr::get(beta.getType(), 1.0)))};
  }
  default:
    return {std::accumulate(op->operand_begin() + 1, op->operand_end(), x,
                            [&](Value sum, Value next) { return binary(OpKind::Add, sum, next); })};
  }
}

Results quantizedToFloat(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  if (op->getNumResults() != 1 || !isNarrow(result))
    return {};
  const OpInfo &info = infoOf(op);
  if (info.interpolatesInt16 && ElementType::of(op->getOperand(0).getType()).bits == 16)
    return {};
  if (!stringOf(op->getAttr("weights_format")).empty() &&
      stringOf(op->getAttr("weights_format")) != "DEFAULT")
    return {};

  llvm::SmallDenseMap<Value, Value> converted;
  SmallVector<Value> operands;
  for (const auto [index, operand] : llvm::enumerate(op->getOperands())) {
    Value &own = converted[operand];
    if (isAbsent(operand) || info.shapeOperands.contains(index))
      own = operand;
    else if (info.biasOperands.contains(index))
      own = floatBias(operand, op->getOperand(info.dataOperand),
                      op->getOperand(info.weightOperands.front()), make);
    else if (!own && isNarrow(operand))
      own = make.op(OpKind::Dequantize, operand, asFloat(operand));
    if (!own)
      return {};
    operands.push_back(own);
  }
  // The quantize is kept even before another op's dequantize, because it clamps the result.
  return {build::quantize(make, make.recreate(operands, asFloat(result)),
                          getElementTypeOrSelf(result))};
}

} // namespace tac::patterns
