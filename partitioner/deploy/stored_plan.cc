#include "partitioner/deploy/stored_plan.h"

#include "formats/registry.h"
#include "partitioner/search/messages.h"
#include "support/proto_io.h"

using namespace mlir;

namespace tac {

absl::Status writeWithPlan(const PartitionedModule &partitioned, llvm::raw_ostream &stream) {
  const auto serialize = [&](const OperatorPositions &positions) {
    v1::Plan plan = partitioned.plan.message;
    auto partition = partitioned.partitions.begin();
    for (v1::Plan::Graph &graph : *plan.mutable_graphs())
      for (v1::Plan::Partition &described : *graph.mutable_partitions())
        for (Operation *op : (partition++)->ops) {
          const OperatorPosition position = positions.lookup(op);
          v1::Plan::Operator &own = *described.add_operators();
          own.set_subgraph(position.subgraph);
          own.set_index(position.index);
          if (const auto id = partitioned.ids.find(op); id != partitioned.ids.end())
            own.set_op(id->second);
        }
    return toBytes(plan);
  };
  return deploymentFormat().write(
      partitioned.module, {.metadataName = planMetadataName, .metadata = serialize}, stream);
}

absl::StatusOr<v1::Plan> storedPlan(ModuleOp module) {
  const std::optional<StringRef> bytes = storedMetadata(module, planMetadataName);
  if (!bytes)
    return absl::NotFoundError("the model holds no plan");
  v1::Plan plan;
  if (!plan.ParseFromString(bytes->str()))
    return invalid("the metadata '{0}' is not a plan", planMetadataName);
  TAC_RETURN_IF_ERROR(search::checkFormatVersion(plan));
  return plan;
}

} // namespace tac
