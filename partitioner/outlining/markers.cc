#include "partitioner/outlining/markers.h"

#include <llvm/ADT/SetVector.h>

using namespace mlir;

namespace tac {

void attachMarkers(const ModelFacts &facts, MutableArrayRef<Partition> partitions) {
  if (facts.markers().empty())
    return;
  DenseMap<Operation *, Partition *> partitionOf;
  for (Partition &partition : partitions)
    for (Operation *op : partition.ops)
      partitionOf[op] = &partition;

  DenseMap<Operation *, std::vector<Operation *>> following;
  for (Operation *marker : facts.markers()) {
    Operation *producer = facts.tensor(marker->getResult(0)).value.getDefiningOp();
    if (Partition *partition = partitionOf.lookup(producer);
        partition && producer->getBlock() == marker->getBlock()) {
      following[producer].push_back(marker);
      partitionOf[marker] = partition;
    }
  }
  DenseMap<Partition *, std::vector<Operation *>> leading;
  for (Operation *marker : llvm::reverse(facts.markers())) {
    llvm::SmallSetVector<Partition *, 2> users;
    for (Operation *user : marker->getUsers())
      users.insert(partitionOf.lookup(marker->getBlock()->findAncestorOpInBlock(*user)));
    if (users.size() == 1 && users.front() && partitionOf.try_emplace(marker, users.front()).second)
      leading[users.front()].push_back(marker);
  }

  for (Partition &partition : partitions) {
    std::vector<Operation *> ops = std::move(leading[&partition]);
    std::ranges::reverse(ops);
    for (Operation *op : partition.ops) {
      ops.push_back(op);
      llvm::append_range(ops, following.lookup(op));
    }
    partition.ops = std::move(ops);
  }
}

} // namespace tac
