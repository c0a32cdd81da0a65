#include "partitioner/optimize/op_order.h"

#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac::optimizer {
void restoreOrder(Block &block) {
  DenseSet<Operation *> placed;
  std::vector<Operation *> order;
  std::vector<Operation *> pending;
  for (Operation &op : llvm::reverse(block))
    pending.push_back(&op);
  while (!pending.empty()) {
    Operation *op = pending.back();
    forEachInput(op, [&](Value input) {
      Operation *producer = input.getDefiningOp();
      if (producer && producer->getBlock() == &block && !placed.contains(producer))
        pending.push_back(producer);
    });
    if (pending.back() != op)
      continue;
    pending.pop_back();
    if (placed.insert(op).second)
      order.push_back(op);
  }
  for (Operation *op : order)
    op->moveBefore(&block, block.end());
}

bool moveHostOpsFirst(Workspace &workspace, int device) {
  const ModelFacts &facts = workspace.facts;
  bool hasMoved = false;
  for (func::FuncOp function : workspace.functions()) {
    DenseSet<Operation *> early;
    SmallVector<Operation *> order;
    bool startsOnDevice = false;
    bool hasHostOp = false;
    for (Operation &op : bodyOps(function.front())) {
      const bool isConstant = facts.isConstant(&op);
      const auto isEarly = [&](Value operand) {
        return isa<BlockArgument>(operand) || early.contains(operand.getDefiningOp());
      };
      if (llvm::all_of(op.getOperands(), isEarly) &&
          (isConstant ||
           (workspace.isPure(&op) &&
            workspace.targets[device].rules.judge(facts.view(&op), facts).isRefused))) {
        early.insert(&op);
        order.push_back(&op);
        hasHostOp |= !isConstant;
      } else if (!hasHostOp) {
        startsOnDevice = true;
      }
    }
    if (!startsOnDevice || !hasHostOp)
      continue;
    for (Operation *op : llvm::reverse(order))
      op->moveBefore(&function.front(), function.front().begin());
    hasMoved = true;
  }
  return hasMoved;
}

} // namespace tac::optimizer
