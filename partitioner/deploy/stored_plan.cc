#include "partitioner/deploy/stored_plan.h"

#include "formats/registry.h"
#include "partitioner/search/messages.h"
#include "support/proto_io.h"

using namespace mlir;

namespace tac {

absl::Status writeWithPlan(const Workpiece &work, llvm::raw_ostream &stream) {
  const auto serialize = [&](const OperatorPositions &positions) {
    v1::Plan plan = work.placement.plan();
    auto piece = work.pieces.begin();
    for (v1::Plan::Graph &graph : *plan.mutable_graphs())
      for (v1::Plan::Partition &partition : *graph.mutable_partitions())
        for (Operation *op : (piece++)->ops) {
          const OperatorPosition position = positions.lookup(op);
          v1::Plan::Operator &own = *partition.add_operators();
          own.set_subgraph(position.subgraph);
          own.set_index(position.index);
        }
    return toBytes(plan);
  };
  return deploymentFormat().write(
      work.module, {.metadataName = planMetadataName, .metadata = serialize}, stream);
}

absl::StatusOr<v1::Plan> storedPlan(ModuleOp module) {
  const std::optional<StringRef> bytes = storedMetadata(module, planMetadataName);
  if (!bytes)
    return absl::NotFoundError("the model holds no plan");
  v1::Plan plan;
  if (!plan.ParseFromString(bytes->str()))
    return invalid("the metadata '{0}' is not a plan", planMetadataName);
  if (plan.format_version() > search::planFormatVersion)
    return invalid("the plan has format version {0}, and this tool reads up to {1}",
                   plan.format_version(), search::planFormatVersion);
  return plan;
}

} // namespace tac
