// Rewrites that compute the same thing in another way.

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::patterns {
namespace {

constexpr StringRef activation = "fused_activation_function";

bool isAllFloat(Operation *op) {
  return isFloat32(op->getResult(0)) && llvm::all_of(op->getOperands(), [](Value operand) {
           return isAbsent(operand) || isFloat32(operand);
         });
}

bool isQuantized(Value value) { return isa<quant::QuantizedType>(getElementTypeOrSelf(value)); }

bool isNarrow(Value value) {
  return isQuantized(value) &&
         llvm::is_contained<StringRef>({"i8", "u8", "i16"}, ElementType::of(value.getType()).name);
}

/// The shape of a fully connected op as a product of two matrices.
struct Product {
  int64_t rows;
  int64_t depth;
  int64_t units;
};

std::optional<Product> productOf(Operation *op) {
  const Value input = op->getOperand(0);
  const Value weights = op->getOperand(1);
  const StringRef format = stringOf(op->getAttr("weights_format"));
  if (op->getNumResults() != 1 || !isStatic(input) || !isStatic(weights) ||
      !isStatic(op->getResult(0)) || rankOf(weights) != 2 ||
      !(format.empty() || format == "DEFAULT"))
    return std::nullopt;
  const int64_t depth = shapeOf(weights)[1];
  return Product{ShapedType::getNumElements(shapeOf(input)) / depth, depth, shapeOf(weights)[0]};
}

Results meanToAveragePool(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  const ArrayRef<int64_t> shape = shapeOf(input);
  Shape axes = literalIntegers(op->getOperand(1)).value_or(Shape());
  for (int64_t &axis : axes)
    axis = normalAxis(axis, rankOf(input)).value_or(-1);
  if (rankOf(input) != commonRank || !std::ranges::is_permutation(axes, Shape{1, 2}) ||
      ShapedType::isDynamicShape(shape.slice(1, 2)) ||
      getElementTypeOrSelf(input) != getElementTypeOrSelf(result))
    return {};
  const Value pooled =
      make.op(OpKind::AveragePool2D, input, withShape(input, {shape[0], 1, 1, shape[3]}),
              {make.integer("filter_height", shape[1]), make.integer("filter_width", shape[2]),
               make.integer("stride_h", 1), make.integer("stride_w", 1),
               make.string("padding", "VALID"), make.string(activation, "NONE")});
  return {make.reshape(pooled, shapeOf(result))};
}

Value quantize(Value value, Type type, Replacement &make) {
  return make.op(OpKind::Quantize, value, type, NamedAttribute("qtype", TypeAttr::get(type)));
}

RankedTensorType asFloat(Value value) {
  return RankedTensorType::get(shapeOf(value), Float32Type::get(value.getContext()));
}

/// Kernels take the scale of a bias to be the product of those of the input and the filter, and
/// never read its own.
Value floatBias(Value bias, Value input, Value filter, Replacement &make) {
  std::optional<std::vector<double>> values = literalNumbers(bias);
  auto inputType = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(input));
  auto uniform = dyn_cast<quant::UniformQuantizedType>(getElementTypeOrSelf(filter));
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(getElementTypeOrSelf(filter));
  if (!values || isFloat32(bias) || !inputType ||
      !(uniform || (perAxis && perAxis.getScales().size() == values->size())))
    return nullptr;
  std::vector<float> reals;
  for (const auto [channel, stored] : llvm::enumerate(*values))
    reals.push_back(
        static_cast<float>(stored * inputType.getScale() *
                           (uniform ? uniform.getScale() : perAxis.getScales()[channel])));
  return make.floats(reals, shapeOf(bias));
}

} // namespace

Results subToAdd(Operation *op, Replacement &make) {
  if (!isAllFloat(op))
    return {};
  const Value subtrahend = op->getOperand(1);
  Value negated;
  if (const auto values = literalNumbers(subtrahend))
    negated = make.floats(
        llvm::map_to_vector(*values, [](double value) { return static_cast<float>(-value); }),
        shapeOf(subtrahend));
  else
    negated = make.op(OpKind::Mul, {subtrahend, make.scalar(-1)}, subtrahend.getType(),
                      make.string(activation, "NONE"));
  return {make.op(OpKind::Add, {op->getOperand(0), negated}, op->getResult(0).getType(),
                  NamedAttribute(activation, op->getAttr(activation)))};
}

Results squaredDifferenceToSubAndMul(Operation *op, Replacement &make) {
  if (!isAllFloat(op))
    return {};
  const Type type = op->getResult(0).getType();
  const Value difference =
      make.op(OpKind::Sub, op->getOperands(), type, make.string(activation, "NONE"));
  return {make.op(OpKind::Mul, {difference, difference}, type, make.string(activation, "NONE"))};
}

Results addConvolutionBias(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  if (!isAbsent(op->getOperand(2)) || !isAllFloat(op) || rankOf(result) != commonRank ||
      ShapedType::isDynamic(shapeOf(result).back()))
    return {};
  const Value zeros = make.floats(0.0F, shapeOf(result).back());
  return {make.recreate({op->getOperand(0), op->getOperand(1), zeros}, result.getType())};
}

Results fullyConnectedToConvolution(Operation *op, Replacement &make) {
  const std::optional<Product> product = productOf(op);
  if (!product || !isAllFloat(op))
    return {};
  const auto [rows, depth, units] = *product;
  const Value result = op->getResult(0);
  const Value bias = op->getOperand(2);
  const Value convolved = make.op(
      OpKind::Conv2D,
      {make.reshape(op->getOperand(0), {1, 1, rows, depth}),
       make.reshape(op->getOperand(1), {units, 1, 1, depth}),
       isAbsent(bias) ? make.floats(0.0F, units) : make.reshape(bias, units)},
      withShape(result, {1, 1, rows, units}),
      {make.integer("dilation_h_factor", 1), make.integer("dilation_w_factor", 1),
       make.integer("stride_h", 1), make.integer("stride_w", 1), make.string("padding", "VALID"),
       NamedAttribute(activation, op->getAttr(activation))});
  return {make.reshape(convolved, shapeOf(result))};
}

Results fullyConnectedToRank2(Operation *op, Replacement &make) {
  const std::optional<Product> product = productOf(op);
  if (!product || integerOf(op->getAttr("keep_num_dims")).value_or(0) == 0)
    return {};
  const Value result = op->getResult(0);
  const Value matrix =
      make.recreate(op->getOperands(), withShape(result, {product->rows, product->units}),
                    NamedAttribute("keep_num_dims", BoolAttr::get(op->getContext(), false)));
  return {make.reshape(matrix, shapeOf(result))};
}

Results floatMeanToAveragePool(Operation *op, Replacement &make) {
  return isFloat32(op->getResult(0)) ? meanToAveragePool(op, make) : Results();
}

Results quantizedMeanToAveragePool(Operation *op, Replacement &make) {
  return isNarrow(op->getResult(0)) ? meanToAveragePool(op, make) : Results();
}

Results requantizeAfterMean(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value result = op->getResult(0);
  if (!isNarrow(input) || !isNarrow(result) ||
      getElementTypeOrSelf(input) == getElementTypeOrSelf(result))
    return {};
  const Value mean = make.recreate(op->getOperands(), withShape(input, shapeOf(result)));
  return {quantize(mean, result.getType(), make)};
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
  return {quantize(make.recreate(operands, asFloat(result)), result.getType(), make)};
}

} // namespace tac::patterns
