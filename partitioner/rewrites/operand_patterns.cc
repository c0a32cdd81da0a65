// Rewrites that keep an op, and hand it its operands in another form.

#include "dialect/op_semantics.h"
#include "partitioner/rewrites/builders.h"
#include "partitioner/rewrites/patterns.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::patterns {
namespace {

/// Joins the constant to elements of `source`, and cuts those off again. No converter or delegate
/// folds that.
Value asComputed(Value constant, Value source, Replacement &make) {
  constexpr int64_t channels = commonRank - 1;
  const Shape shape = padded(shapeOf(constant));
  Value filler = build::slice(make, make.reshape(source, padded(shapeOf(source))),
                              Shape(commonRank, 0), Shape(commonRank, 1));
  if (!areCopyable(filler, constant))
    filler = build::quantize(make, filler, getElementTypeOrSelf(constant));
  filler = build::tile(make, filler, {shape[0], shape[1], shape[2], 1});
  const Value joined = build::concatenate(make, {filler, make.reshape(constant, shape)}, channels);
  return make.reshape(build::sliceAlong(make, joined, channels, 1, shape[channels]),
                      shapeOf(constant));
}

Value conditionAsComputed(Value condition, Value source, Replacement &make) {
  const Shape shape = padded(shapeOf(condition), 1, 1);
  const Value flags =
      make.derived(condition, RankedTensorType::get(shape, Float32Type::get(source.getContext())),
                   [&] { return storedArray(condition); });
  return make.op(OpKind::Greater, {asComputed(flags, source, make), make.scalar(0)},
                 withShape(condition, shape));
}

bool isComputedScalar(Value value) { return rankOf(value) == 0 && !isStoredConstant(value); }

// A reshape would have the scalar as an operand or result too. Delegates leave these two ops alone.

Value asVector(Value value, Replacement &make) {
  return isComputedScalar(value)
             ? make.op(OpKind::ExpandDims, {value, make.integers(0)}, withShape(value, 1))
             : value;
}

Value withShapeOf(Value result, Value value, Replacement &make) {
  return rankOf(result) > 0
             ? make.reshape(value, shapeOf(result))
             : make.op(OpKind::Squeeze, make.reshape(value, 1), withShape(value, {}));
}

} // namespace

Results constantToTensor(Operation *op, Replacement &make) {
  const auto isReal = [](Value value) {
    return isFloat32(value) || isa<quant::UniformQuantizedType>(getElementTypeOrSelf(value));
  };
  SmallVector<Value> operands(op->getOperands());
  const auto *found = llvm::find_if(operands, [&](Value operand) {
    return !isStoredConstant(operand) && isReal(operand) && rankOf(operand) <= commonRank;
  });
  if (found == operands.end() || !isAllStatic(op))
    return {};
  const Value source = *found;
  for (Value &operand : operands) {
    if (!isStoredConstant(operand) || rankOf(operand) > commonRank)
      continue;
    if (getElementTypeOrSelf(operand).isInteger(1) && isFloat32(source))
      operand = conditionAsComputed(operand, source, make);
    else if (elementCount(operand) > 1 && isReal(operand) &&
             ElementType::of(operand.getType()).name == ElementType::of(source.getType()).name)
      operand = asComputed(operand, source, make);
  }
  if (llvm::equal(operands, op->getOperands()))
    return {};
  return {make.recreate(operands, op->getResultTypes())};
}

Results copyRepeatedOperand(Operation *op, Replacement &make) {
  SmallVector<Value> operands;
  for (Value operand : op->getOperands()) {
    // Delegates drop a reshape that does nothing, so the copy has to be computed.
    if (llvm::is_contained(operands, operand) && isFloat32(operand))
      operand = build::binary(make, OpKind::Mul, operand, make.scalar(1));
    else if (llvm::is_contained(operands, operand) && isNarrow(operand))
      operand = build::quantize(make, operand, getElementTypeOrSelf(operand));
    operands.push_back(operand);
  }
  if (llvm::equal(operands, op->getOperands()))
    return {};
  return {make.recreate(operands, op->getResultTypes())};
}

Results scalarsToVectors(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  if (!isAllStatic(op) ||
      (rankOf(result) > 0 && llvm::none_of(op->getOperands(), isComputedScalar)))
    return {};
  const auto operands = llvm::map_to_vector(op->getOperands(),
                                            [&](Value operand) { return asVector(operand, make); });
  Value value;
  if (isOp(op, OpKind::Reshape))
    value = operands.front();
  else if (isReduction(infoOf(op).kind))
    value = withAxesKept(op, make);
  else if (isOp(op, OpKind::Pack))
    value = build::concatenate(
        make, llvm::map_to_vector(operands, [&](Value part) { return make.reshape(part, 1); }), 0);
  else
    value = make.recreate(operands, withShape(result, padded(shapeOf(result), 1, 1)));
  return value ? Results{withShapeOf(result, value, make)} : Results();
}

Results expandPreluAlpha(Operation *op, Replacement &make) {
  const Value input = op->getOperand(0);
  const Value alpha = op->getOperand(1);
  if (!isAllStatic(op) || !isStoredConstant(alpha) || rankOf(input) < 2)
    return {};
  const bool isUniform = elementCount(alpha) == 1;
  Shape shape(isUniform ? shapeOf(input).take_back() : shapeOf(input));
  if (!isUniform)
    shape.front() = 1;
  if (shapeOf(alpha) == ArrayRef(shape) || !(isUniform || broadcastsTo(shapeOf(alpha), shape)))
    return {};
  const Value expanded = build::tile(make, isUniform ? make.reshape(alpha, 1) : alpha, shape);
  return {make.recreate({input, expanded}, op->getResultTypes())};
}

Results tileSelectOperands(Operation *op, Replacement &make) {
  if (!isAllStatic(op) || !broadcastsLikeNumpy(op))
    return {};
  SmallVector<Value> operands(op->getOperands());
  for (Value &choice : llvm::drop_begin(operands))
    if (!isConstantScalar(choice))
      choice = build::tile(make, choice, shapeOf(op->getResult(0)));
  if (llvm::equal(operands, op->getOperands()))
    return {};
  return {make.recreate(operands, op->getResultTypes())};
}

Results raiseRank(Operation *op, Replacement &make) {
  const Value result = op->getResult(0);
  const auto raised = [](ArrayRef<int64_t> shape) { return padded(shape, 1, commonRank + 1); };
  if (!isAllStatic(op) || rankOf(result) > commonRank || op->getNumResults() != 1)
    return {};
  SmallVector<Value> operands(op->getOperands());
  Shape shape = raised(shapeOf(result));
  SmallVector<NamedAttribute, 1> changes;
  if (isOp(op, OpKind::Gather)) {
    const std::optional<int64_t> axis =
        normalAxis(integerAttribute(op, "axis"), rankOf(operands[0]));
    const int64_t added = std::ssize(shape) - rankOf(result);
    if (!axis || *axis > rankOf(result) || integerAttribute(op, "batch_dims") != 0)
      return {};
    std::rotate(shape.begin(), shape.begin() + added, shape.begin() + added + *axis);
    operands[1] =
        make.reshape(operands[1], padded(shapeOf(operands[1]), 1, rankOf(operands[1]) + added));
  } else if (isOp(op, OpKind::FullyConnected)) {
    if (rankOf(operands[1]) != 2)
      return {};
    const int64_t depth = shapeOf(operands[1]).back();
    const int64_t rows = elementCount(operands[0]) / depth;
    operands[0] = make.reshape(operands[0], raised({rows, depth}));
    shape = raised({rows, shapeOf(operands[1]).front()});
    changes.push_back(make.flag("keep_num_dims", true));
  } else if (isOp(op, OpKind::BatchMatmul)) {
    operands[0] = make.reshape(operands[0], raised(shapeOf(operands[0])));
  } else if (broadcastsLikeNumpy(op)) {
    // Not every kernel broadcasts above rank 4.
    for (Value &operand : operands)
      operand = make.reshape(build::tile(make, operand, shapeOf(result)), shape);
  } else {
    return {};
  }
  return {
      make.reshape(make.recreate(operands, withShape(result, shape), changes), shapeOf(result))};
}

} // namespace tac::patterns
