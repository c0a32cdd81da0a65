#include "partitioner/deploy/stored_plan.h"

#include "dialect/onnx/ir.h"
#include "dialect/op_semantics.h"
#include "formats/registry.h"
#include "partitioner/search/messages.h"
#include "support/proto_io.h"

using namespace mlir;

namespace tac {
namespace {

/// The op itself, or the nodes of a QDQ group.
SmallVector<Operation *, 1> operatorsOf(Operation *op) {
  if (!onnx::isGroup(op))
    return {op};
  return SmallVector<Operation *, 1>(llvm::make_pointer_range(bodyOps(op->getRegion(0).front())));
}

/// The Shape nodes that are no ops of the problem, but that go to an accelerator with their
/// operand.
SmallVector<Operation *> shapesAfter(Operation *op, const PartitionedModule &partitioned,
                                     const WriteOptions &options) {
  SmallVector<Operation *> shapes;
  if (options.deviceOf && options.deviceOf(op) != partitioned.plan.message.host())
    llvm::copy_if(op->getUsers(), std::back_inserter(shapes), [&](Operation *user) {
      return partitioned.facts().isConstant(user) && options.deviceOf(user) == options.deviceOf(op);
    });
  return shapes;
}

} // namespace

absl::Status writeWithPlan(const PartitionedModule &partitioned, llvm::raw_ostream &stream,
                           WriteOptions options) {
  const ModelFormat &format = deploymentFormatOf(partitioned.module);
  options.metadataName = planMetadataName;
  options.metadata = [&](const OperatorPositions &positions) {
    v1::Plan plan = partitioned.plan.message;
    auto partition = partitioned.partitions.begin();
    for (v1::Plan::Graph &graph : *plan.mutable_graphs())
      for (v1::Plan::Partition &described : *graph.mutable_partitions())
        for (Operation *op : (partition++)->ops) {
          const SmallVector<Operation *> shapes = shapesAfter(op, partitioned, options);
          for (Operation *written : llvm::concat<Operation *const>(operatorsOf(op), shapes)) {
            // The body of an ONNX function is in no graph of the file.
            if (onnx::isOnnxOp(op) && !positions.contains(written))
              continue;
            const OperatorPosition position = positions.lookup(written);
            v1::Plan::Operator &own = *described.add_operators();
            own.set_subgraph(position.subgraph);
            own.set_index(position.index);
            if (const auto id = partitioned.ids.find(op);
                id != partitioned.ids.end() && !llvm::is_contained(shapes, written))
              own.set_op(id->second);
          }
        }
    return format.hasTextMetadata ? toJson(plan, JsonDefaults::Omit) : toBytes(plan);
  };
  return format.write(partitioned.module, options, stream);
}

absl::StatusOr<v1::Plan> storedPlan(ModuleOp module) {
  const std::optional<StringRef> bytes = storedMetadata(module, planMetadataName);
  if (!bytes)
    return absl::NotFoundError("the model holds no plan");
  v1::Plan plan;
  if (deploymentFormatOf(module).hasTextMetadata
          ? !parseJson(*bytes, planMetadataName, plan, UnknownFields::Ignore).ok()
          : !plan.ParseFromString(bytes->str()))
    return invalid("the metadata '{0}' is not a plan", planMetadataName);
  TAC_RETURN_IF_ERROR(search::checkFormatVersion(plan));
  return plan;
}

} // namespace tac
