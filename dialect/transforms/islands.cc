#include "dialect/transforms/islands.h"

#include "dialect/foreign/tf_executor.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <mlir/IR/Builders.h>

#include <set>

using namespace mlir;

namespace tac {
namespace {

using foreign::executorType;
using foreign::graphBody;
using foreign::isControl;
using foreign::islandBody;

/// Send and Recv ops may yield dead values or wait for another graph, so they are never merged.
bool communicates(Operation &op) {
  const StringRef name = op.getName().getStringRef();
  return name.ends_with("Recv") || name.ends_with("Send");
}

/// An island runs when all of its inputs are live. Two islands therefore always run together if
/// they depend on the same results of Switch, Enter and similar nodes, here called their gates.
/// Merging islands that have the same gates cannot make a cycle.
class GraphMerger {
public:
  explicit GraphMerger(Block &graph) : graph(graph) {}

  void run() {
    findWanted();
    for (Operation &op : bodyOps(graph))
      classify(&op);
    for (const auto &[group, islands] : members)
      copyLiterals(group, islands);
    for (const auto &islands : llvm::make_second_range(members))
      if (islands.size() > 1)
        merge(islands);
    sortGraph();
  }

private:
  /// Numbers of the values that decide whether an island runs.
  using Gates = SmallVector<int, 4>;
  /// A gate for islands with effects that no fetch needs, so that a merge does not make them run.
  static constexpr int unwanted = -1;
  static constexpr size_t mostGates = 64;

  SmallVector<Value> inputsOf(Operation *op) const {
    SmallVector<Value> inputs;
    forEachInput(op, [&](Value value) {
      if (value.getParentBlock() == &graph)
        inputs.push_back(value);
    });
    return inputs;
  }

  void findWanted() {
    // A GraphDef is imported without fetches, and then any node may be asked for.
    const bool isAllWanted = graph.back().getNumOperands() == 0;
    for (Operation &op : llvm::reverse(graph)) {
      if (isAllWanted || op.getNumResults() == 0)
        wanted.insert(&op);
      if (wanted.contains(&op))
        for (const Value input : inputsOf(&op))
          wanted.insert(input.getDefiningOp());
    }
  }

  void classify(Operation *op) {
    Block *body = islandBody(op);
    if (!body || llvm::any_of(*body, communicates))
      return;
    Gates gates;
    for (const Value input : inputsOf(op))
      if (const Gates *inherited = groupOf.lookup(input.getDefiningOp()))
        llvm::append_range(gates, *inherited);
      else
        gates.push_back(gateNumbers.try_emplace(input, gateNumbers.size()).first->second);
    const auto isPure = [](Operation &inner) { return isLiteral(&inner) || isStateless(&inner); };
    if (!wanted.contains(op) && !llvm::all_of(bodyOps(*body), isPure))
      gates.push_back(unwanted);
    llvm::sort(gates);
    gates.erase(llvm::unique(gates), gates.end());
    if (gates.size() > mostGates)
      return;
    const Gates *group = &*groups.insert(std::move(gates)).first;
    groupOf[op] = group;
    members[group].push_back(op);
  }

  /// Gives a group its own copy of the literals of others, so that they are still constants.
  void copyLiterals(const Gates *group, ArrayRef<Operation *> islands) {
    for (Operation *island : islands)
      for (Value input : inputsOf(island)) {
        Operation *source = input.getDefiningOp();
        const Gates *other = groupOf.lookup(source);
        Operation *literal =
            other && !isControl(input) ? yieldedFor(input).getDefiningOp() : nullptr;
        if (other == group || !literal || !isLiteral(literal))
          continue;
        const Value copy = OpBuilder(island->getRegion(0)).clone(*literal)->getResult(0);
        input.replaceUsesWithIf(
            copy, [&](OpOperand &use) { return island->isProperAncestor(use.getOwner()); });
        if (!other->empty() || source->getNumOperands() > 0)
          island->insertOperands(island->getNumOperands(), source->getResults().back());
      }
  }

  static Value yieldedFor(Value result) {
    auto own = cast<OpResult>(result);
    return own.getOwner()->getRegion(0).front().back().getOperand(own.getResultNumber());
  }

  static void markOrdered(Operation *island) {
    for (Operation &op : bodyOps(island->getRegion(0).front()))
      op.setDiscardableAttr(orderedMark, UnitAttr::get(op.getContext()));
  }

  void merge(ArrayRef<Operation *> islands) {
    const DenseSet<Operation *> own(islands.begin(), islands.end());
    const auto isOutside = [&](OpOperand &use) {
      return !own.contains(graph.findAncestorOpInBlock(*use.getOwner()));
    };
    llvm::SetVector<Value> after;
    llvm::SetVector<Operation *> ordered;
    SmallVector<Value> exported;
    SmallVector<Value> yielded;
    for (Operation *island : islands) {
      for (const Value control : island->getOperands())
        if (own.contains(control.getDefiningOp()))
          ordered.insert_range(std::array{control.getDefiningOp(), island});
        else
          after.insert(control);
      for (Value result : island->getResults().drop_back()) {
        result.replaceUsesWithIf(yieldedFor(result), std::not_fn(isOutside));
        if (!result.use_empty()) {
          exported.push_back(result);
          yielded.push_back(yieldedFor(result));
        }
      }
    }
    llvm::for_each(ordered, markOrdered);

    OpBuilder builder(islands.back());
    OperationState state(graph.getParentOp()->getLoc(), infoOf(OpKind::TfExecutorIsland).name,
                         after.getArrayRef(), ValueRange(yielded).getTypes());
    state.addTypes(executorType(builder.getContext(), "control"));
    Block &body = state.addRegion()->emplaceBlock();
    Operation *merged = builder.create(state);
    for (auto [old, result] : llvm::zip(exported, merged->getResults()))
      old.replaceAllUsesWith(result);
    for (Operation *island : islands) {
      island->getResults().back().replaceAllUsesWith(merged->getResults().back());
      Block &source = island->getRegion(0).front();
      source.back().erase();
      body.getOperations().splice(body.end(), source.getOperations());
    }
    for (Operation *island : islands)
      island->erase();
    builder.setInsertionPointToEnd(&body);
    builder.create(merged->getLoc(), builder.getStringAttr(infoOf(OpKind::TfExecutorYield).name),
                   yielded);
  }

  /// Moves each op after those that it needs, and otherwise keeps the order.
  void sortGraph() {
    DenseSet<Operation *> seen;
    SmallVector<std::pair<Operation *, bool>> stack;
    for (Operation &op : llvm::reverse(graph))
      stack.emplace_back(&op, false);
    while (!stack.empty()) {
      const auto [op, isReady] = stack.pop_back_val();
      if (isReady) {
        op->moveBefore(&graph, graph.end());
      } else if (seen.insert(op).second) {
        stack.emplace_back(op, true);
        for (const Value input : inputsOf(op))
          stack.emplace_back(input.getDefiningOp(), false);
      }
    }
  }

  Block &graph;
  DenseSet<Operation *> wanted;
  DenseMap<Value, int> gateNumbers;
  std::set<Gates> groups;
  DenseMap<Operation *, const Gates *> groupOf;
  llvm::MapVector<const Gates *, SmallVector<Operation *>> members;
};

} // namespace

void mergeIslands(ModuleOp module) {
  module.walk([](Operation *op) {
    if (Block *graph = graphBody(op))
      GraphMerger(*graph).run();
  });
}

void unwrapGraph(Operation *function) {
  Block &block = function->getRegion(0).front();
  Block *graph = llvm::hasNItems(block, 2) ? graphBody(&block.front()) : nullptr;
  Block *body = graph && llvm::hasNItems(*graph, 2) ? islandBody(&graph->front()) : nullptr;
  // An island that no fetch needs does not run.
  if (!body || graph->front().use_empty() || graph->front().getNumOperands() > 0)
    return;
  for (auto [result, value] : llvm::zip(graph->front().getResults(), body->back().getOperands()))
    result.replaceAllUsesWith(value);
  Operation *outer = graph->getParentOp();
  for (auto [result, value] : llvm::zip(outer->getResults(), graph->back().getOperands()))
    result.replaceAllUsesWith(value);
  block.getOperations().splice(block.begin(), body->getOperations(), body->begin(),
                               std::prev(body->end()));
  outer->erase();
}

} // namespace tac
