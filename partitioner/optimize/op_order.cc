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

std::vector<Operation *> opsToMoveFirst(func::FuncOp function, const ModelFacts &facts,
                                        const Target &target) {
  llvm::SetVector<Operation *, std::vector<Operation *>> early;
  bool startsOnDevice = false;
  bool hasHostOp = false;
  for (Operation &op : bodyOps(function.front())) {
    const auto isEarly = [&](Value operand) {
      return isa<BlockArgument>(operand) || early.contains(operand.getDefiningOp());
    };
    const bool mayBeEarly = llvm::all_of(op.getOperands(), isEarly);
    if (mayBeEarly && facts.isConstant(&op)) {
      early.insert(&op);
    } else if (mayBeEarly && isPure(&op, facts) &&
               target.rules.judge(facts.view(&op), facts).isRefused) {
      if (!startsOnDevice)
        return {};
      early.insert(&op);
      hasHostOp = true;
    } else {
      startsOnDevice = true;
    }
  }
  return hasHostOp ? early.takeVector() : std::vector<Operation *>();
}

bool moveHostOpsFirst(Workspace &workspace, int device) {
  bool hasMoved = false;
  for (func::FuncOp function : workspace.functions()) {
    const std::vector<Operation *> ops =
        opsToMoveFirst(function, workspace.facts, workspace.targets[device]);
    for (Operation *op : llvm::reverse(ops))
      op->moveBefore(&function.front(), function.front().begin());
    hasMoved |= !ops.empty();
  }
  return hasMoved;
}

} // namespace tac::optimizer
