#include "partitioner/problem/graph_regions.h"

#include "dialect/analysis/trip_count.h"
#include "dialect/op_semantics.h"
#include "support/status.h"
#include "support/text.h"

#include <cmath>

using namespace mlir;

namespace tac {
namespace {

/// Nested loops multiply; this keeps their product finite.
constexpr double mostRuns = 1e12;

class GraphRegionFinder {
public:
  GraphRegionFinder(const ModelFacts &facts, uint32_t tripCount)
      : facts(facts), tripCount(tripCount) {}

  std::vector<GraphRegion> run(const EntryRuns &entryRuns) {
    const CallGraph &calls = facts.calls();
    DenseMap<Operation *, std::vector<GraphRegion>> byFunction;
    for (func::FuncOp function : calls.callersFirst()) {
      // The body of a reduction, or of a composite that is placed whole, stays with its op.
      if (!calls.isEntry(function) && !callers.contains(function))
        continue;
      GraphRegion region = callers.lookup_or(function, GraphRegion{.runs = 0});
      region.name = printable(function.getName());
      region.isEntry = calls.isEntry(function);
      region.runs += region.isEntry ? entryRuns.lookup_or(function, 1.0) : 0;
      addRegion(function.getBody(), region);
      byFunction[function] = std::exchange(found, {});
    }
    for (const func::FuncOp function : calls.functions())
      std::ranges::move(byFunction[function], std::back_inserter(found));
    UniqueNames names;
    for (GraphRegion &region : found)
      region.name = names.claim(region.name);
    return std::move(found);
  }

private:
  /// Each block of `nested` gets a copy of `region`.
  void addRegion(Region &nested, const GraphRegion &region) {
    for (Block &block : nested) {
      if (const func::CallOp call = forwardingCall(block)) {
        addBodies(call, region);
        continue;
      }
      const bool isOnlyGraph = llvm::hasNItems(block, 2) && isGraph(&block.front());
      if (isOnlyGraph && addIslands(&block.front(), region))
        continue;
      const size_t index = found.size();
      found.push_back(region);
      found[index].block = &block;
      for (Operation &op : bodyOps(block)) {
        // A placeholder is an input, which must stay where it can be fed.
        if (isOnlyGraph || facts.isConstant(&op) || facts.isMarker(&op) ||
            (isOp(&op, OpKind::TfPlaceholder) && op.getNumOperands() == 0 &&
             op.getNumRegions() == 0))
          continue;
        found[index].ops.push_back(&op);
        addBodies(payloadOf(&op), region);
      }
    }
  }

  static bool isGraph(Operation *op) { return isOp(op, OpKind::TfExecutorGraph) && isScope(op); }

  /// A graph holds only islands and the nodes that steer them, so it is not placed itself. Returns
  /// whether any island has work.
  bool addIslands(Operation *graph, const GraphRegion &outer) {
    const size_t first = found.size();
    // For each node, the number of TensorFlow 1 loops that enclose its results.
    DenseMap<Operation *, int> depths;
    for (Operation &op : graph->getRegion(0).front()) {
      int depth = 0;
      forEachInput(
          &op, [&](Value input) { depth = std::max(depth, depths.lookup(input.getDefiningOp())); });
      depths[&op] = depth + (isOp(&op, OpKind::TfExecutorEnter) ? 1 : 0) -
                    (isOp(&op, OpKind::TfExecutorExit) ? 1 : 0);
      GraphRegion region = outer;
      region.runs = std::min(outer.runs * std::min(std::pow(tripCount, depth), mostRuns), mostRuns);
      region.hasAssumedRuns |= depth > 0;
      if (isScope(&op))
        addRegion(op.getRegion(0), region);
    }
    const auto isEmpty = [](const GraphRegion &region) { return region.ops.empty(); };
    found.erase(std::remove_if(found.begin() + first, found.end(), isEmpty), found.end());
    return found.size() > first;
  }

  GraphRegion bodyOf(Operation *op, const GraphRegion &outer, bool isCondition,
                     std::string name = "") const {
    const bool isInitializer = isOp(op, OpKind::CallOnce);
    double runs = isInitializer ? 0 : outer.runs;
    const std::optional<int64_t> known = isLoop(op) ? constantTripCount(op, facts) : std::nullopt;
    if (isLoop(op))
      runs *= static_cast<double>(known.value_or(tripCount) + (isCondition ? 1 : 0));
    return {.name = std::move(name),
            .runs = std::min(runs, mostRuns),
            .isHostOnly = outer.isHostOnly || isInitializer || !isControlFlow(op) ||
                          // Its nodes are in a function that other calls share.
                          isOp(op, OpKind::OnnxCall),
            .hasAssumedRuns = outer.hasAssumedRuns || (isLoop(op) && !known)};
  }

  void addBodies(Operation *op, const GraphRegion &outer) {
    if (facts.decompositionOf(op))
      return;
    if (isGraph(op)) {
      addIslands(op, bodyOf(op, outer, false, outer.name));
      return;
    }
    for (const auto &[role, callee] : facts.calls().calleesOf(op)) {
      const GraphRegion body = bodyOf(op, outer, role == "cond");
      GraphRegion &total = callers.try_emplace(callee, GraphRegion{.runs = 0}).first->second;
      total.runs = std::min(total.runs + body.runs, mostRuns);
      total.isHostOnly |= body.isHostOnly;
      total.hasAssumedRuns |= body.hasAssumedRuns;
    }
    if (op->getNumRegions() == 0 || !isControlFlow(op))
      return;
    for (auto [index, nested] : llvm::enumerate(op->getRegions())) {
      std::string part = isScope(op) ? "body" : text("branch{0}", index);
      const bool isCondition = index == 0 && op->getNumRegions() > 1;
      if (isLoop(op))
        part = isCondition ? "cond" : "body";
      addRegion(nested, bodyOf(op, outer, isCondition, outer.name + "/" + part));
    }
  }

  const ModelFacts &facts;
  uint32_t tripCount;
  /// For each function, the runs and flags of all its calls, combined.
  DenseMap<Operation *, GraphRegion> callers;
  std::vector<GraphRegion> found;
};

} // namespace

std::vector<GraphRegion> findGraphRegions(const ModelFacts &facts, uint32_t tripCount,
                                          const EntryRuns &entryRuns) {
  return GraphRegionFinder(facts, tripCount).run(entryRuns);
}

} // namespace tac
