// Computes now what would be the same in every run.

#include "dialect/constant_data.h"
#include "dialect/op_semantics.h"
#include "partitioner/optimize/evaluation.h"
#include "partitioner/optimize/patterns.h"
#include "partitioner/rewrites/builders.h"

#include <mlir/IR/TypeUtilities.h>

using namespace mlir;

namespace tac::optimizer {
namespace {

/// For the ops that read no more than their operand's shape.
std::optional<Array> fromShape(Operation *op) {
  const ArrayRef<int64_t> shape = shapeOf(op->getOperand(0));
  if (isOp(op, OpKind::Shape))
    return Array{{std::ssize(shape)}, {shape.begin(), shape.end()}};
  if (isOp(op, OpKind::Rank))
    return Array::filled({}, static_cast<double>(shape.size()));
  return std::nullopt;
}

} // namespace

bool foldConstants(Operation *op, Edit &edit) {
  if (!isTfl(op) || !isAllStatic(op) || llvm::any_of(op->getResults(), isReturned))
    return false;
  const Value input = op->getOperand(0);
  const Value first = op->getResult(0);
  if (const std::optional<Array> array = isAbsent(input) ? std::nullopt : fromShape(op))
    return edit.replace(edit.make().constant(*array, getElementTypeOrSelf(first)));
  // Some dimensions of a dynamic shape are known.
  Operation *shape = edit.producer(input);
  const bool picksSizes =
      shape && isOp(shape, OpKind::Shape) &&
      llvm::is_contained({OpKind::Gather, OpKind::Slice, OpKind::StridedSlice}, infoOf(op).kind);
  if (!llvm::all_of(op->getOperands().drop_front(picksSizes ? 1 : 0), isStoredConstant))
    return false;
  // These leave packed weights packed.
  if (isReshape(op))
    return edit.replace(edit.make().reshape(input, shapeOf(first)));
  if (const std::optional<Shape> permutation = permutationOf(op))
    return edit.replace(build::transpose(edit.make(), input, *permutation));

  double addedBytes = 0;
  for (const Value result : op->getResults())
    addedBytes += storedSize(static_cast<double>(elementCount(result)), result.getType());
  for (const Value operand : op->getOperands())
    addedBytes -= operand.hasOneUse() ? literalBytes(operand) : 0;
  if (!canEvaluate(op) || !edit.workspace.ledger.mayGrowBy(addedBytes))
    return false;
  for (const OpResult result : op->getResults())
    edit.replace(result, edit.make().constant(cast<RankedTensorType>(result.getType()),
                                              [&] { return evaluateConstant(result); }));
  return true;
}

} // namespace tac::optimizer
