#include "partitioner/classic/clusters.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace tac {
namespace {

/// The device, the inference type and the compiler version. Ops with equal keys may join.
using Key = std::tuple<StringRef, StringRef, Attribute>;

StringRef deviceOf(Operation *op) { return stringOf(payloadOf(op)->getAttr(attr::device)); }
StringRef typeOf(Operation *op) { return stringOf(payloadOf(op)->getAttr(attr::inferenceType)); }

/// Adjacent ops that are only ever moved together: one op, or a finished cluster.
using Unit = SmallVector<Operation *, 1>;

/// Clusters one key at a time. The clusters of earlier keys move as units, so that no two can come
/// to need each other.
class BlockClusters {
public:
  BlockClusters(Block &block, const ModelFacts &facts) : block(block) {
    Operation *lastStateful = nullptr;
    for (Operation &op : bodyOps(block)) {
      units.push_back({&op});
      forEachInput(&op, [&](Value input) { needs[&op].push_back(input.getDefiningOp()); });
      if (facts.isStateful(&op))
        needs[&op].push_back(std::exchange(lastStateful, &op));
      llvm::erase(needs[&op], nullptr);
    }
  }

  std::vector<Unit> gather(function_ref<bool(Operation *)> isMember) {
    std::vector<Unit> clusters;
    std::vector<Unit> order;
    Unit cluster;
    // Since the cluster's first op: the units that need it, and those that follow its last op.
    std::vector<Unit> delayed;
    std::vector<Unit> trailing;
    DenseSet<Operation *> inside;
    DenseSet<Operation *> dependents;
    const auto close = [&] {
      if (!cluster.empty())
        order.push_back(clusters.emplace_back(std::exchange(cluster, {})));
      llvm::append_range(order, std::exchange(delayed, {}));
      llvm::append_range(order, std::exchange(trailing, {}));
      inside.clear();
      dependents.clear();
    };
    for (const Unit &unit : units) {
      if (!isMember(unit.front())) {
        if (needsAny(unit, inside) || needsAny(unit, dependents))
          dependents.insert_range(unit);
        trailing.push_back(unit);
        continue;
      }
      if (needsAny(unit, dependents))
        close();
      for (const Unit &passed : std::exchange(trailing, {}))
        (dependents.contains(passed.front()) ? delayed : order).push_back(passed);
      cluster.push_back(unit.front());
      inside.insert(unit.front());
    }
    close();
    units = std::move(order);
    return clusters;
  }

  void reorder() {
    const Block::iterator end = bodyOps(block).end();
    for (const Unit &unit : units)
      for (Operation *op : unit)
        op->moveBefore(&block, end);
  }

private:
  bool needsAny(const Unit &unit, const DenseSet<Operation *> &ops) {
    return llvm::any_of(unit, [&](Operation *op) {
      return llvm::any_of(needs[op], [&](Operation *needed) { return ops.contains(needed); });
    });
  }

  Block &block;
  std::vector<Unit> units;
  DenseMap<Operation *, SmallVector<Operation *, 2>> needs;
};

class ClusterFinder {
public:
  ClusterFinder(const ModelFacts &facts, StringRef host, const ClusterOptions &options)
      : facts(facts), host(host), options(options) {}

  void visit(Block &block, bool skipHost) {
    llvm::SetVector<Key> keys;
    for (const bool wantsHost : {false, true})
      for (Operation &op : bodyOps(block))
        if (isPlaced(&op) && (deviceOf(&op) == host) == wantsHost && !(wantsHost && skipHost))
          keys.insert(keyOf(&op));
    BlockClusters clusters(block, facts);
    for (const Key &key : keys)
      for (const Unit &ops :
           clusters.gather([&](Operation *op) { return isPlaced(op) && keyOf(op) == key; }))
        partitions.push_back({.ops = {ops.begin(), ops.end()},
                              .device = deviceOf(ops.front()).str(),
                              .inferenceType = typeOf(ops.front())});
    clusters.reorder();

    for (Operation &op : bodyOps(block))
      if (isControlFlow(payloadOf(&op)) && (!isPlaced(&op) || deviceOf(&op) == host))
        for (Region &region : payloadOf(&op)->getRegions())
          for (Block &body : region)
            visit(body, /*skipHost=*/true);
  }

  std::vector<Partition> partitions;

private:
  static bool isPlaced(Operation *op) {
    return !deviceOf(op).empty() && !typeOf(op).empty() && !op->hasAttr(attr::interfaceName);
  }

  Key keyOf(Operation *op) const {
    return {deviceOf(op), options.ignoreInferenceType ? "" : typeOf(op),
            payloadOf(op)->getAttr(attr::compilerVersion)};
  }

  const ModelFacts &facts;
  StringRef host;
  const ClusterOptions &options;
};

} // namespace

std::vector<Partition> gatherClusters(ModuleOp module, const ModelFacts &facts, StringRef host,
                                      const ClusterOptions &options) {
  ClusterFinder finder(facts, host, options);
  for (func::FuncOp function : module.getOps<func::FuncOp>())
    if (!function->hasAttr(attr::interfaceName))
      for (Block &block : function.getBody())
        finder.visit(block, options.skipHost);
  numberPartitions(module, finder.partitions);
  return std::move(finder.partitions);
}

} // namespace tac
