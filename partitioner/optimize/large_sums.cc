#include "partitioner/optimize/large_sums.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "partitioner/optimize/evaluation.h"
#include "partitioner/optimize/value_range.h"
#include "partitioner/rewrites/builders.h"
#include "support/text.h"

using namespace mlir;

namespace tac::optimizer {
namespace {

/// What is squared to give `value`: one tensor, or the difference of two. Else empty.
SmallVector<Value, 2> squaredOperands(Value value) {
  Operation *op = value.getDefiningOp();
  if (!op || activationOf(op) != "NONE")
    return {};
  if (isOp(op, OpKind::SquaredDifference) || isOp(op, OpKind::Square))
    return op->getOperands();
  const bool squares = (isOp(op, OpKind::Mul) && op->getOperand(0) == op->getOperand(1)) ||
                       (isOp(op, OpKind::Pow) && uniformValue(op->getOperand(1)) == 2);
  return squares ? SmallVector<Value, 2>{op->getOperand(0)} : SmallVector<Value, 2>();
}

/// How large the elements get, if those of a layer's result reach `usual`.
double likelyMagnitude(Value value, double usual, int depth = 6) {
  const double bound = boundsOf(value).magnitude();
  Operation *op = value.getDefiningOp();
  if (isStoredConstant(value) || isQuantized(value))
    return std::isfinite(bound) ? bound : usual;
  const auto operand = [&](unsigned index) {
    return likelyMagnitude(op->getOperand(index), usual, depth - 1);
  };
  const OpKind kind = op && depth > 0 ? infoOf(op).kind : OpKind::Unknown;
  double likely = usual;
  if (kind == OpKind::Add || kind == OpKind::Sub)
    likely = std::max(operand(0), operand(1));
  else if (kind == OpKind::Mul && llvm::any_of(op->getOperands(), isStoredConstant))
    likely = operand(0) * operand(1);
  else if (llvm::is_contained(
               {OpKind::Abs, OpKind::Mean, OpKind::Relu, OpKind::Reshape, OpKind::Transpose}, kind))
    likely = operand(0);
  return std::min(likely, bound);
}

/// The ops from the reduction's one user to the first in which a scale can be undone. Empty if
/// there is none, or the value has other uses on the way.
SmallVector<Operation *> scalablePath(Operation *reduction) {
  constexpr size_t longest = 6;
  SmallVector<Operation *> path;
  for (Operation *op = reduction; op->hasOneUse() && path.size() < longest;) {
    const Value value = op->getResult(0);
    op = path.emplace_back(*op->user_begin());
    if (isOp(op, OpKind::Rsqrt) || isOp(op, OpKind::Sqrt))
      return path;
    const bool isBinary = op->getNumOperands() == 2 && activationOf(op) == "NONE";
    const Value other = isBinary ? op->getOperand(op->getOperand(0) == value ? 1 : 0) : nullptr;
    const double constant = other ? uniformValue(other).value_or(NAN) : NAN;
    const bool shrinks =
        isOp(op, OpKind::Mul)
            ? std::abs(constant) < 1
            : isOp(op, OpKind::Div) && other == op->getOperand(1) && std::abs(constant) > 1;
    // A variance is still too large after it has been divided by its count.
    if (shrinks && squaredOperands(reduction->getOperand(0)).empty())
      return path;
    if (!shrinks && !isOp(op, OpKind::Reshape) && !(isOp(op, OpKind::Add) && !std::isnan(constant)))
      break;
  }
  return {};
}

Value times(Replacement &make, Value value, double factor) {
  if (!isStoredConstant(value))
    return build::binary(make, OpKind::Mul, value, make.scalar(static_cast<float>(factor)));
  return make.constant(withShape(value, shapeOf(value)), [&] {
    const std::optional<Array> old = realArray(value);
    return old ? std::optional(old->mapped([&](double number) { return number * factor; }))
               : std::nullopt;
  });
}

} // namespace

std::optional<LargeSum> largeSumOf(Operation *op, double maxActivation) {
  const bool isSum = isOp(op, OpKind::Sum);
  if (!(isSum || isOp(op, OpKind::Mean)) || !isAllStatic(op) || elementCount(op->getResult(0)) == 0)
    return std::nullopt;
  const Value terms = op->getOperand(0);
  if (!isFloat32(terms))
    return std::nullopt;
  const SmallVector<Value, 2> squared = squaredOperands(terms);
  if (!isSum && squared.empty())
    return std::nullopt;
  const auto termOf = [&](double usual) {
    double largest = 0;
    for (const Value value : squared.empty() ? ArrayRef(terms) : ArrayRef(squared))
      largest = std::max(largest, likelyMagnitude(value, usual));
    return squared.empty() ? largest : largest * largest;
  };
  const Interval bounds = boundsOf(terms);
  const double count = isSum ? static_cast<double>(elementCount(terms)) /
                                   static_cast<double>(elementCount(op->getResult(0)))
                             : 1;
  // Terms of either sign mostly cancel.
  const double growth = bounds.low >= 0 || bounds.high <= 0 ? count : std::sqrt(count);
  const double magnitude = std::max(termOf(maxActivation), growth * termOf(1));
  if (magnitude <= largestHalf || !std::isfinite(magnitude))
    return std::nullopt;
  return LargeSum{magnitude, !squared.empty(), !scalablePath(op).empty()};
}

std::string describeLargeSum(Operation *op, const LargeSum &sum, StringRef device) {
  const StringRef name = tensorName(op->getResult(0));
  return text("the {0} in a {1} op{2} is likely to overflow fp16 on the {3}: it is estimated to "
              "reach {4:E1}, and fp16 ends at {5:F0}; {6}",
              sum.isVariance ? "variance" : "sum", isOp(op, OpKind::Sum) ? "SUM" : "MEAN",
              name.empty() ? "" : ", " + quote(name) + ",", printable(device), sum.magnitude,
              largestHalf,
              sum.canRescale
                  ? "optimizing with --rescale-sums computes it at a smaller scale"
                  : "divide its terms before adding them, as a MEAN does, or keep it on the host");
}

bool rescaleSum(Operation *op, Edit &edit, double maxActivation) {
  const std::optional<LargeSum> sum = largeSumOf(op, maxActivation);
  const SmallVector<Operation *> path = sum ? scalablePath(op) : SmallVector<Operation *>();
  if (path.empty() ||
      !llvm::all_of(path, [&](Operation *next) { return edit.producer(next->getResult(0)); }))
    return false;
  // The estimate is rough, so this leaves room. The root of the scale must be a normal fp16 number.
  constexpr double room = 4;
  const double root = std::exp2(-std::ceil(std::log2(sum->magnitude * room / largestHalf) / 2));
  const double scale = root * root;
  if (root < 0x1p-14)
    return false;

  Replacement &make = edit.make();
  Value value = op->getOperand(0);
  const auto squared = llvm::map_to_vector(
      squaredOperands(value), [&](Value operand) { return times(make, operand, root); });
  if (squared.empty())
    value = times(make, value, scale);
  else
    value = make.op(squared.size() == 1 ? OpKind::Square : OpKind::SquaredDifference, squared,
                    value.getType());
  value = make.recreate({value, op->getOperand(1)}, op->getResultTypes());
  for (Operation *next : path) {
    Replacement &own = edit.at(next);
    const bool undoes = next == path.back();
    const auto operands = llvm::map_to_vector(next->getOperands(), [&](Value operand) {
      if (!isStoredConstant(operand))
        return value;
      if (isOp(next, OpKind::Add) || (undoes && isOp(next, OpKind::Div)))
        return times(own, operand, scale);
      return undoes ? times(own, operand, 1 / scale) : operand;
    });
    value = own.recreate(operands, next->getResultTypes());
    if (isOp(next, OpKind::Rsqrt) || isOp(next, OpKind::Sqrt))
      value = times(own, value, isOp(next, OpKind::Rsqrt) ? root : 1 / root);
  }
  return edit.replace(path.back()->getResult(0), value);
}

} // namespace tac::optimizer
