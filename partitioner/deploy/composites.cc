#include "partitioner/deploy/composites.h"

#include "dialect/attributes.h"
#include "dialect/op_semantics.h"
#include "dialect/transforms/inlining.h"
#include "partitioner/deploy/boundaries.h"
#include "partitioner/problem/unwrappable_ops.h"
#include "support/text.h"

using namespace mlir;

namespace tac {
namespace {

constexpr StringRef compositeOp = "stablehlo.composite";
constexpr StringRef npuCall = "odml.npu_call";
constexpr StringRef cpuCall = "odml.cpu_call";

bool isForPlugin(const PartitionedModule &partitioned, const Partition &partition) {
  return llvm::any_of(partitioned.plan.problem.targets(), [&](const Target &target) {
    return target.device.npu_plugin() && target.device.name() == partition.device;
  });
}

/// The runs of each partition that lie between its unwrappable ops.
std::vector<Partition> wrappableRuns(const PartitionedModule &partitioned) {
  const DenseSet<Operation *> unwrappable =
      findUnwrappableOps(partitioned.facts(), findGraphRegions(partitioned.facts(), 1));
  std::vector<Partition> runs;
  for (const Partition &partition : partitioned.partitions) {
    bool isOpen = false;
    for (Operation *op : partition.ops) {
      const bool wasOpen = std::exchange(isOpen, !unwrappable.contains(op));
      if (isOpen && !wasOpen)
        runs.push_back({.device = partition.device, .inferenceType = partition.inferenceType});
      if (isOpen)
        runs.back().ops.push_back(op);
    }
  }
  numberPartitions(partitioned.module, runs);
  return runs;
}

} // namespace

void wrapInComposites(const PartitionedModule &partitioned) {
  const std::vector<Partition> runs = wrappableRuns(partitioned);
  std::vector<Outlined> outlined = outline(partitioned.module, partitioned.facts(), runs);
  describeBoundaries(outlined);
  for (auto [run, own] : llvm::zip(runs, outlined)) {
    OpBuilder builder(own.call);
    OperationState state(own.call.getLoc(), compositeOp, own.call.getOperands(),
                         own.call.getResultTypes());
    state.addAttribute("name",
                       builder.getStringAttr(isForPlugin(partitioned, run) ? npuCall : cpuCall));
    state.addAttribute("decomposition", own.call.getCalleeAttr());
    state.addAttribute("composite_attributes", builder.getDictionaryAttr({}));
    state.addAttribute(attr::resultInfos, own.call->getDiscardableAttr(attr::resultInfos));
    own.call->replaceAllUsesWith(builder.create(state));
    own.call.erase();
  }
}

std::optional<std::string> noNpuWarning(const PartitionedModule &partitioned) {
  if (llvm::any_of(partitioned.partitions,
                   [&](const Partition &partition) { return isForPlugin(partitioned, partition); }))
    return std::nullopt;
  const bool hasPlugin = llvm::any_of(partitioned.plan.problem.targets(), [](const Target &target) {
    return target.device.npu_plugin();
  });
  return text("nothing goes to an NPU, because {0}: the composites give a compiler plugin nothing "
              "to compile",
              hasPlugin ? "the plan puts no op on it" : "no device in use has an NPU plugin");
}

std::optional<std::string> pluginFailureWarning(const PartitionedModule &partitioned) {
  const ModelFacts &facts = partitioned.facts();
  const std::vector<GraphRegion> regions = findGraphRegions(facts, 1);
  const DenseSet<Operation *> unwrappable = findUnwrappableOps(facts, regions);
  for (const Target &target : partitioned.plan.problem.targets())
    for (const GraphRegion &region : regions)
      for (Operation *op : region.ops) {
        if (!target.device.npu_plugin())
          continue;
        const OpView view = facts.view(op);
        // Once the plugin has run, LiteRT cannot write the scales of blocks that a composite held.
        const bool isHidden =
            !unwrappable.contains(op) &&
            llvm::none_of(view.tensors(), [](auto *tensor) { return tensor->blockwise; });
        if (isHidden || !target.rules.judge(view, facts).failsEvenIfRefused)
          continue;
        for (const Objection &objection : target.rules.objections(view, facts))
          if (objection.outcome == v1::OUTCOME_FAILS)
            return text("the {0} plugin cannot compile these composites: it fails on a {1} op, "
                        "which no composite can hide: {2}; use --split instead",
                        target.device.name(), quote(view.type), objection.sentence);
      }
  return std::nullopt;
}

absl::Status unwrapComposites(ModuleOp module) {
  return inlineCalls(module, [](Operation *op) {
    return op->getName().getStringRef() == compositeOp &&
           llvm::is_contained({npuCall, cpuCall}, stringOf(op->getAttr("name")));
  });
}

} // namespace tac
