#include "partitioner/deploy/annotations.h"

#include "dialect/attributes.h"
#include "dialect/onnx/ir.h"
#include "hardware/onnx_runtime.h"
#include "partitioner/deploy/stock_advice.h"
#include "support/proto_io.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>

using namespace mlir;

namespace tac {
namespace {

/// These fuse nodes before they are assigned, whatever their annotations. The runtime would take a
/// list with commas for one unknown name.
constexpr StringLiteral earlyFusions = "MatMulAddFusion;GeluFusionL1;LayerNormFusionL1";

using Devices = DenseMap<Operation *, const Target *>;

Devices devicesOf(const PartitionedModule &partitioned) {
  Devices devices;
  for (const Target &target : partitioned.plan.problem.targets())
    for (const Partition &partition : partitioned.partitions)
      if (partition.device == target.device.name())
        for (Operation *op : partition.ops)
          devices[op] = &target;
  // On the host, a Shape would have its whole operand downloaded.
  const ModelFacts &facts = partitioned.facts();
  partitioned.module->walk([&](Operation *op) {
    if (!isOp(op, OpKind::OnnxShape) || op->getNumOperands() != 1 || devices.contains(op))
      return;
    const Target *target = devices.lookup(op->getOperand(0).getDefiningOp());
    if (target && !target->rules.deviceWide().fails_on_annotations() &&
        target->rules.accepts(facts.view(op), facts))
      devices[op] = target;
  });
  return devices;
}

/// The accelerators that have a partition, in the profile's order, and then the host.
SmallVector<const Target *> targetsInUse(const PartitionedModule &partitioned) {
  const ArrayRef<Target> targets = partitioned.plan.problem.targets();
  SmallVector<const Target *> used;
  for (const Target &target : targets.drop_front())
    if (llvm::any_of(partitioned.partitions,
                     [&](const Partition &own) { return own.device == target.device.name(); }))
      used.push_back(&target);
  used.push_back(&targets.front());
  return used;
}

void addEntry(v1::SessionOptions &session, StringRef key, StringRef value) {
  v1::SessionOptions::Entry &entry = *session.add_config_entries();
  entry.set_key(key.str());
  entry.set_value(value.str());
}

std::string inputShapesAsJson(const PartitionedModule &partitioned) {
  llvm::json::Object shapes;
  func::FuncOp main = partitioned.facts().calls().functions().front();
  for (const Value input : main.getArguments())
    shapes[printable(tensorName(input))] =
        llvm::json::Array(partitioned.facts().tensor(input).shape);
  return text("{0}", llvm::json::Value(std::move(shapes)));
}

} // namespace

std::string providerOf(const ModelPlan &plan, StringRef device) {
  for (const Target &target : plan.problem.targets().drop_front())
    if (const std::string &name = target.rules.deviceWide().execution_provider();
        target.device.name() == device && !name.empty())
      return name;
  return std::string(cpuProvider);
}

void noteInputShapesForSplit(const PartitionedModule &partitioned) {
  Builder builder(partitioned.module);
  const NamedAttribute shapes(shapesMetadataName,
                              builder.getStringAttr(inputShapesAsJson(partitioned)));
  partitioned.module->setAttr(onnx::partitionMetadataAttribute, builder.getDictionaryAttr(shapes));
}

AnnotatedModel annotateForOnnxRuntime(const PartitionedModule &partitioned) {
  AnnotatedModel model;
  const SmallVector<const Target *> used = targetsInUse(partitioned);
  llvm::MapVector<std::string, SmallVector<std::string>, llvm::StringMap<unsigned>> byProvider;
  llvm::json::Object byDevice;
  for (const Target *target : used) {
    const std::string provider = providerOf(partitioned.plan, target->device.name());
    // Without the equals sign, a name would match every name that starts with it.
    byProvider[provider].push_back("=" + target->device.name());
    byDevice[target->device.name()] = provider;
  }
  SmallVector<std::string> assignments;
  for (const auto &[provider, devices] : byProvider) {
    model.session.add_providers(provider);
    assignments.push_back(text("{0}({1})", provider, llvm::join(devices, ",")));
  }

  const auto *fragile = llvm::find_if(
      used, [](const Target *target) { return target->rules.deviceWide().fails_on_annotations(); });
  if (fragile == used.end() && used.size() > 1) {
    addEntry(model.session, "session.layer_assignment_settings", llvm::join(assignments, ";"));
    addEntry(model.session, "optimization.disable_specified_optimizers", earlyFusions);
  } else if (fragile != used.end() && !adviseStockDelegate(partitioned).follows_plan()) {
    model.warning = text("{0} fails to start when annotations limit its nodes, so on this file it "
                         "chooses its own ops; --split follows the plan",
                         printable(providerOf(partitioned.plan, (*fragile)->device.name())));
  }

  model.options.deviceOf = [devices = devicesOf(partitioned), host = used.back()](Operation *op) {
    return StringRef(devices.lookup_or(op, host)->device.name());
  };
  model.options.otherMetadata = {
      {sessionMetadataName, toJson(model.session, JsonDefaults::Print)},
      {providersMetadataName, text("{0}", llvm::json::Value(std::move(byDevice)))},
      {shapesMetadataName, inputShapesAsJson(partitioned)}};
  return model;
}

} // namespace tac
