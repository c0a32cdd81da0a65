#include "partitioner/problem/state_groups.h"

#include "dialect/attributes.h"
#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SCCIterator.h>

using namespace mlir;

namespace tac {
namespace {

struct Node {
  int op = -1;
  SmallVector<const Node *, 2> needs;
};

} // namespace
} // namespace tac

template <>
struct llvm::GraphTraits<const tac::Node *> {
  using NodeRef = const tac::Node *;
  using ChildIteratorType = const NodeRef *;
  // NOLINTBEGIN(readability-identifier-naming): LLVM's names.
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static ChildIteratorType child_begin(NodeRef node) { return node->needs.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->needs.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace tac {
namespace {

/// A split file could not state its type, so it must stay within one, as state does.
bool cannotBeDeclared(Value value) {
  Operation *producer = value.getDefiningOp();
  return producer && onnx::isOnnxOp(producer) && !isLiteral(producer) && !isAbsent(value) &&
         !onnx::isDeclarable(value.getType());
}

void mergeInto(search::Op &merged, const search::Op &op) {
  llvm::append_range(merged.inputs, op.inputs);
  llvm::append_range(merged.outputs, op.outputs);
  llvm::append_range(merged.after, op.after);
  llvm::append_range(merged.weights, op.weights);
  merged.rewrittenOn |= op.rewrittenOn;
  merged.estimatedOn |= op.estimatedOn;
  merged.failingOn |= op.failingOn;
  merged.blocking |= op.blocking;
  merged.wrongUs.clear();
  for (int device = 0; std::cmp_less(device, merged.costUs.size()); ++device) {
    const std::optional<int32_t> batch = op.groupOn(device);
    std::optional<double> &total = merged.costUs[device];
    const std::optional<double> own = op.costUs[device];
    const bool batchesAgree = !batch || merged.groupOn(device).value_or(*batch) == *batch;
    total = total && own && batchesAgree ? std::optional(*total + *own) : std::nullopt;
    if (batch) {
      merged.group.resize(merged.costUs.size());
      merged.group[device] = batch;
    }
  }
}

} // namespace

StateGroups groupBySharedState(const ModelFacts &facts, const GraphRegion &region,
                               const search::Graph &graph) {
  std::vector<Node> nodes(graph.ops.size());
  std::vector<int> producer(graph.tensors.size(), -1);
  // A null key stands for all resources: any handle may name any of them.
  llvm::MapVector<Value, std::pair<int, int>> firstAndLast;
  for (int index = 0; std::cmp_less(index, nodes.size()); ++index) {
    const search::Op &op = graph.ops[index];
    nodes[index].op = index;
    for (const int tensor : op.inputs)
      if (producer[tensor] >= 0)
        nodes[index].needs.push_back(&nodes[producer[tensor]]);
    for (const int earlier : op.after)
      nodes[index].needs.push_back(&nodes[earlier]);
    for (const int tensor : op.outputs)
      producer[tensor] = index;

    const auto share = [&](Value state) {
      int &last = firstAndLast.try_emplace(state, index, index).first->second.second;
      if (last != index && state && cannotBeDeclared(state))
        nodes[index].needs.push_back(&nodes[last]);
      last = index;
    };
    forEachInput(region.ops[index], [&](Value value) {
      if (facts.tensor(value).variable || cannotBeDeclared(value))
        share(value);
      llvm::for_each(llvm::make_filter_range(facts.shapeSourcesOf(value), cannotBeDeclared), share);
    });
    for (const Value result : region.ops[index]->getResults())
      if (cannotBeDeclared(result))
        share(result);
    if (facts.usesResources(region.ops[index]))
      share(nullptr);
  }
  // Stateful ops already depend on each other in order. An edge from the first to the last closes a
  // cycle, so all that lies between them falls into one strongly connected component.
  for (const auto &[state, ends] : firstAndLast)
    nodes[ends.first].needs.push_back(&nodes[ends.second]);

  Node root;
  for (const Node &node : nodes)
    root.needs.push_back(&node);
  StateGroups groups;
  for (auto component = llvm::scc_begin<const Node *>(&root); component->front() != &root;
       ++component) {
    groups.push_back(llvm::map_to_vector<1>(*component, [](const Node *node) { return node->op; }));
    llvm::sort(groups.back());
  }
  return groups;
}

void mergeStateGroups(search::Graph &graph, const StateGroups &groups) {
  std::vector<int> groupOfOp(graph.ops.size());
  std::vector<int> producingGroup(graph.tensors.size(), -1);
  for (const auto [index, group] : llvm::enumerate(groups))
    for (const int op : group) {
      groupOfOp[op] = static_cast<int>(index);
      for (const int tensor : graph.ops[op].outputs)
        producingGroup[tensor] = groupOfOp[op];
    }

  std::vector<search::Op> merged;
  for (const auto &group : groups) {
    const int index = groupOfOp[group.front()];
    search::Op &op = merged.emplace_back(graph.ops[group.front()]);
    for (const int member : llvm::drop_begin(group))
      mergeInto(op, graph.ops[member]);
    for (int &earlier : op.after)
      earlier = groupOfOp[earlier];
    llvm::erase(op.after, index);
    llvm::erase_if(op.inputs, [&](int tensor) { return producingGroup[tensor] == index; });
    for (auto *list : {&op.inputs, &op.after, &op.weights})
      search::dropRepeats(*list);
  }
  graph.ops = std::move(merged);
}

absl::Status checkEntriesShareNoState(const ModelFacts &facts) {
  const CallGraph &calls = facts.calls();
  DenseSet<Operation *> initializers;
  bool isWritten = false;
  for (func::FuncOp function : calls.callersFirst())
    function.walk([&](Operation *op) {
      if (isOp(op, OpKind::CallOnce))
        for (const auto &[role, callee] : calls.calleesOf(op))
          initializers.insert(callee);
      isWritten |= isOp(op, OpKind::AssignVariable) && !initializers.contains(function);
    });

  std::map<std::pair<StringRef, StringRef>, func::FuncOp> owners;
  absl::Status status;
  for (func::FuncOp entryPoint : calls.functions()) {
    if (!isWritten || !calls.isEntry(entryPoint))
      continue;
    for (func::FuncOp function : calls.reachableFrom(entryPoint))
      function.walk([&](Operation *op) {
        if (!isOp(op, OpKind::VarHandle) || initializers.contains(function))
          return;
        const StringRef name = stringOf(op->getAttr("shared_name"));
        func::FuncOp owner =
            owners.try_emplace({stringOf(op->getAttr("container")), name}, entryPoint)
                .first->second;
        if (owner != entryPoint)
          status.Update(absl::FailedPreconditionError(
              text("{0} and {1} share the variable {2}, which separate files cannot; ask for the "
                   "single file with signatures instead",
                   quote(owner.getName()), quote(entryPoint.getName()), quote(name))));
      });
  }
  return status;
}

} // namespace tac
