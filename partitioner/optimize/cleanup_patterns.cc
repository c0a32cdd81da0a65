// Removes work that leaves values as they are.

#include "dialect/op_semantics.h"
#include "partitioner/optimize/evaluation.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/optimize/value_range.h"
#include "partitioner/rewrites/builders.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::optimizer {
namespace {

/// The operand that an op with a neutral constant passes on. Null if there is none.
Value passedOperand(Operation *op) {
  const auto isAll = [&](unsigned index, double value) {
    return isStoredConstant(op->getOperand(index)) && uniformValue(op->getOperand(index)) == value;
  };
  const auto besides = [&](double neutral, bool commutes) {
    if (isAll(1, neutral))
      return op->getOperand(0);
    return commutes && isAll(0, neutral) ? op->getOperand(1) : Value();
  };
  switch (arithmeticOf(op)) {
  case OpKind::Add:
  case OpKind::LogicalOr:
    return besides(0, true);
  case OpKind::Mul:
  case OpKind::LogicalAnd:
    return besides(1, true);
  case OpKind::Sub:
    return besides(0, false);
  case OpKind::Div:
  case OpKind::Pow:
    return besides(1, false);
  case OpKind::SelectV2:
    return isAll(0, 0) || isAll(0, 1) ? op->getOperand(isAll(0, 1) ? 1 : 2) : Value();
  default:
    return nullptr;
  }
}

/// The op would copy its operand, if the result has the same type.
bool copiesAtSameType(Operation *op) {
  using enum generated::OpKind;
  const OpKind kind = infoOf(op).kind;
  if (kind == Slice || kind == StridedSlice) {
    const auto spans = literalSpans(op);
    return spans && llvm::all_of(*spans, [](const Span &span) { return span.first == 0; });
  }
  return kind == Cast || (kind == Quantize && isQuantized(op->getOperand(0))) ||
         (isAllStatic(op) &&
          llvm::is_contained({BroadcastTo, Concatenation, MirrorPad, Pad, Padv2, Tile}, kind));
}

bool isLossless(Value from, Value to) {
  const ElementType source = ElementType::of(from.getType());
  const ElementType result = ElementType::of(to.getType());
  if (source.kind == ElementType::Kind::Bool)
    return result.isInteger() || result.name == "f32";
  return source.isInteger() && result.bits > source.bits &&
         (result.kind == ElementType::Kind::Signed || result.name == "f32");
}

/// The input, if `op` only repeats it along axes of size 1. Else null.
Value beforeBroadcast(Operation *op) {
  const bool repeats = op && (isOp(op, OpKind::BroadcastTo) || isOp(op, OpKind::Tile)) &&
                       isAllStatic(op) && areCopyable(op->getResults(), op->getOperand(0)) &&
                       broadcastsTo(shapeOf(op->getOperand(0)), shapeOf(op->getResult(0)));
  return repeats ? op->getOperand(0) : nullptr;
}

bool isInt64(Value value) { return getElementTypeOrSelf(value).isSignlessInteger(64); }

bool fitsInt32(Value value) {
  const Interval bounds = boundsOf(value);
  return bounds.low >= INT32_MIN && bounds.high <= INT32_MAX;
}

bool takesEitherWidth(Operation *op) {
  using enum generated::OpKind;
  return llvm::is_contained(
      {Add,        ArgMax,    ArgMin,   BroadcastTo, Concatenation, Div,          Equal,
       ExpandDims, FloorDiv,  FloorMod, Gather,      GatherNd,      Greater,      GreaterEqual,
       Less,       LessEqual, Maximum,  Minimum,     MirrorPad,     Mul,          Neg,
       NotEqual,   OneHot,    Pack,     Pad,         Padv2,         ReduceMax,    ReduceMin,
       Reshape,    Select,    SelectV2, Slice,       Squeeze,       StridedSlice, Sub,
       Tile,       Transpose},
      infoOf(op).kind);
}

} // namespace

bool removeIdentity(Operation *op, Edit &edit) {
  if (!isTfl(op) || activationOf(op) != "NONE")
    return false;
  const Value same = copiesAtSameType(op) ? op->getOperand(0) : passedOperand(op);
  const Value result = op->getResult(0);
  if (!same || same.getType() != result.getType())
    return false;
  // A dynamic dimension may be 1 in the operand that is passed on, and larger in the result.
  const auto isSmall = [&](Value other) {
    return other == same || (isStatic(other) && elementCount(other) == 1);
  };
  return (isStatic(result) || llvm::all_of(op->getOperands(), isSmall)) && edit.replace(same);
}

bool mergeConversions(Operation *op, Edit &edit) {
  Operation *first = isOp(op, OpKind::Cast) || isOp(op, OpKind::Quantize)
                         ? edit.producer(op->getOperand(0))
                         : nullptr;
  if (!first)
    return false;
  const Value source = first->getOperand(0);
  const Value result = op->getResult(0);
  if (isOp(op, OpKind::Quantize))
    return isOp(first, OpKind::Dequantize) && source.getType() == result.getType() &&
           edit.replace(source);
  if (!isOp(first, OpKind::Cast) || isQuantized(source))
    return false;
  const bool restoresHalf = getElementTypeOrSelf(source).isF16() &&
                            isFloat32(first->getResult(0)) && source.getType() == result.getType();
  return (restoresHalf || isLossless(source, first->getResult(0))) &&
         edit.replace(build::cast(edit.make(), source, getElementTypeOrSelf(result)));
}

bool dropBroadcast(Operation *op, Edit &edit) {
  if (!infoOf(op).isElementwise || isOp(op, OpKind::Prelu) || !isAllStatic(op) ||
      rankOf(op->getResult(0)) > commonRank)
    return false;
  for (OpOperand &use : op->getOpOperands()) {
    const Value input = beforeBroadcast(edit.producer(use.get()));
    const auto givesShape = [&](OpOperand &other) {
      return &other != &use && shapeOf(other.get()) == shapeOf(op->getResult(0));
    };
    if (!input || llvm::none_of(op->getOpOperands(), givesShape))
      continue;
    SmallVector<Value> operands(op->getOperands());
    operands[use.getOperandNumber()] = input;
    return edit.replace(edit.make().recreate(operands, op->getResultTypes()));
  }
  return false;
}

bool narrowIntegers(Operation *op, Edit &edit) {
  const Value result = op->getResult(0);
  if ((!isInt64(result) && llvm::none_of(op->getOperands(), isInt64)) || !takesEitherWidth(op) ||
      (isInt64(result) && !fitsInt32(result)))
    return false;
  const Type narrow = IntegerType::get(op->getContext(), 32);
  Replacement &make = edit.make();
  SmallVector<Value> operands(op->getOperands());
  for (Value &operand : operands) {
    if (!isInt64(operand))
      continue;
    Operation *widening = edit.producer(operand);
    if (widening && isOp(widening, OpKind::Cast) && isLossless(widening->getOperand(0), operand) &&
        fitsInt32(widening->getOperand(0)))
      operand = build::cast(make, widening->getOperand(0), narrow);
    else if (const auto array = hasHiddenScales(operand) ? std::nullopt : storedArray(operand))
      operand = make.constant(*array, narrow);
    else
      return false;
  }
  if (!isInt64(result))
    return edit.replace(make.recreate(operands, result.getType()));
  SmallVector<NamedAttribute, 1> changes;
  if (isOp(op, OpKind::ArgMax) || isOp(op, OpKind::ArgMin))
    changes.emplace_back("output_type", TypeAttr::get(narrow));
  const Value narrowed =
      make.recreate(operands, RankedTensorType::get(shapeOf(result), narrow), changes);
  return edit.replace(build::cast(make, narrowed, getElementTypeOrSelf(result)));
}

} // namespace tac::optimizer
