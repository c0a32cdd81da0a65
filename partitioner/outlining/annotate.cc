#include "partitioner/outlining/annotate.h"

#include "dialect/attributes.h"
#include "dialect/diagnostics.h"
#include "dialect/inference_type.h"
#include "dialect/op_semantics.h"

using namespace mlir;

namespace tac {
namespace {

absl::Status addPartitions(Block &block, const ModelFacts &facts,
                           std::vector<Partition> &partitions) {
  bool isOpen = false;
  for (Operation &op : bodyOps(block)) {
    if (facts.isConstant(&op))
      continue;
    Operation *payload = payloadOf(&op);
    const StringRef device = stringOf(payload->getDiscardableAttr(attr::device));
    const StringRef type = stringOf(payload->getDiscardableAttr(attr::inferenceType));
    if (device.empty() || op.hasAttr(attr::interfaceName)) {
      isOpen = false;
      continue;
    }
    if (type.empty())
      return invalidOp(payload, "{0} has {1} but no {2}", attr::device, attr::inferenceType);

    auto mark = dyn_cast_if_present<DictionaryAttr>(op.removeDiscardableAttr(attr::partitionStart));
    if (auto cost = entry<FloatAttr>(mark, "cost"))
      partitions.push_back({.device = device.str(),
                            .inferenceType = stringOf(mark.get("inference_type")),
                            .costUs = cost.getValueAsDouble()});
    else if (!isOpen || partitions.back().device != device ||
             (!partitions.back().costUs && partitions.back().inferenceType != type))
      partitions.push_back({.device = device.str(), .inferenceType = type});
    partitions.back().ops.push_back(&op);
    isOpen = true;
  }
  return absl::OkStatus();
}

} // namespace

void setPlacement(Operation *op, StringRef device, StringRef inferenceType) {
  MLIRContext *context = op->getContext();
  NamedAttrList attributes(op->getRawDictionaryAttrs());
  attributes.set(attr::device, StringAttr::get(context, device));
  attributes.set(attr::inferenceType, StringAttr::get(context, inferenceType));
  op->setDiscardableAttrs(attributes.getDictionary(context));
}

void annotate(const ModelFacts &facts, ArrayRef<Partition> partitions) {
  for (const Partition &partition : partitions)
    for (Operation *op : partition.ops)
      setPlacement(payloadOf(op), partition.device,
                   partition.isUniform ? partition.inferenceType
                                       : nameOf(inferenceTypeOf(facts.view(op))));
}

void markPartitions(ArrayRef<Partition> partitions) {
  for (const Partition &partition : partitions) {
    Builder builder(partition.ops.front()->getContext());
    partition.ops.front()->setDiscardableAttr(
        attr::partitionStart,
        builder.getDictionaryAttr(
            {{"cost", builder.getF32FloatAttr(static_cast<float>(partition.costUs.value_or(0)))},
             {"inference_type", builder.getStringAttr(partition.inferenceType)}}));
  }
}

absl::StatusOr<std::vector<Partition>> annotatedPartitions(ModuleOp module,
                                                           const ModelFacts &facts) {
  std::vector<Partition> partitions;
  absl::Status status;
  for (func::FuncOp function : facts.calls().functions())
    if (!function->hasAttr(attr::interfaceName))
      function.walk<WalkOrder::PreOrder>([&](Block *block) {
        if (block->getParentOp() == function || isControlFlow(block->getParentOp()))
          status.Update(addPartitions(*block, facts, partitions));
      });
  TAC_RETURN_IF_ERROR(status);
  numberPartitions(module, partitions);
  return partitions;
}

} // namespace tac
