#include "partitioner/explain/followers.h"

#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac {

void forEachFollower(const OpView &view, DenseSet<Operation *> &seen,
                     llvm::function_ref<void(Operation *)> visit) {
  SmallVector<Value> pending;
  for (const TensorFacts *input : llvm::reverse(view.inputs))
    if (input->constant && !input->absent && input->value)
      pending.push_back(input->value);
  while (!pending.empty())
    if (Operation *op = pending.pop_back_val().getDefiningOp(); op && seen.insert(op).second) {
      visit(payloadOf(op));
      llvm::append_range(pending, payloadOf(op)->getOperands());
    }

  if (!view.decomposition || view.decomposition->kind != Decomposition::Kind::Body)
    return;
  for (const OpView &part : view.decomposition->parts)
    if (seen.insert(part.op).second) {
      visit(part.op);
      forEachFollower(part, seen, visit);
    }
}

} // namespace tac
