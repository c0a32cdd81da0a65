#include "partitioner/outlining/reorder.h"

#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac {
namespace {

/// Moves ops to the end of their block, each after the constants that it needs.
class BlockOrder {
public:
  BlockOrder(const ModelFacts &facts, Block &block) : block(block), end(bodyOps(block).end()) {
    for (Operation &op : bodyOps(block))
      if (facts.isConstant(&op))
        constants.push_back(&op);
    waiting.insert_range(constants);
  }

  void append(Operation *op) {
    SmallVector<std::pair<Operation *, bool>> stack = {{op, false}};
    while (!stack.empty()) {
      const auto [next, isReady] = stack.pop_back_val();
      if (isReady) {
        next->moveBefore(&block, end);
      } else if (next == op || waiting.erase(next)) {
        stack.emplace_back(next, true);
        const size_t first = stack.size();
        forEachInput(next, [&](Value input) {
          if (waiting.contains(input.getDefiningOp()))
            stack.emplace_back(input.getDefiningOp(), false);
        });
        std::reverse(stack.begin() + first, stack.end());
      }
    }
  }

  void appendUnusedConstants() {
    for (Operation *constant : constants)
      if (waiting.erase(constant))
        append(constant);
  }

private:
  Block &block;
  Block::iterator end;
  std::vector<Operation *> constants;
  DenseSet<Operation *> waiting;
};

} // namespace

void reorder(const ModelFacts &facts, ArrayRef<Partition> partitions) {
  std::optional<BlockOrder> order;
  for (const auto [index, partition] : llvm::enumerate(partitions)) {
    Block *block = partition.ops.front()->getBlock();
    if (!order)
      order.emplace(facts, *block);
    for (Operation *op : partition.ops)
      order->append(op);
    if (index + 1 == partitions.size() || partitions[index + 1].ops.front()->getBlock() != block) {
      order->appendUnusedConstants();
      order.reset();
    }
  }
}

} // namespace tac
