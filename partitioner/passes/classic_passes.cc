// TAC's passes, implemented with this project's annotator, outliner, rewrites and search.

#include "cost_models/arithmetic_count.h"
#include "dialect/attributes.h"
#include "dialect/inference_type.h"
#include "dialect/op_semantics.h"
#include "dialect/tfl_dialect.h"
#include "hardware/profile.h"
#include "partitioner/classic/alternatives.h"
#include "partitioner/classic/callee_constants.h"
#include "partitioner/classic/clusters.h"
#include "partitioner/outlining/annotate.h"
#include "partitioner/outlining/outline.h"
#include "partitioner/passes/passes.h"
#include "partitioner/passes/status_pass.h"
#include "partitioner/problem/filters.h"
#include "partitioner/problem/graph_regions.h"
#include "support/text.h"

#include <llvm/ADT/MapVector.h>
#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace tac {

#define GEN_PASS_DEF_ALTERNATIVESPASS
#define GEN_PASS_DEF_ARITHMETICCOUNTPASS
#define GEN_PASS_DEF_COMPUTECOSTPASS
#define GEN_PASS_DEF_FILTERPASS
#define GEN_PASS_DEF_FOLDCONSTANTSPASS
#define GEN_PASS_DEF_GPUTRANSFORMPASS
#define GEN_PASS_DEF_NNAPITRANSFORMPASS
#define GEN_PASS_DEF_OPCOSTPASS
#define GEN_PASS_DEF_PICKPASS
#define GEN_PASS_DEF_RAISEPASS
#define GEN_PASS_DEF_TARGETANNOTATIONPASS
#include <partitioner/passes/passes.h.inc>

namespace {

/// A pass with a `profile` option.
template <typename Base>
class ProfilePass : public StatusPass<Base> {
public:
  using StatusPass<Base>::StatusPass;

  absl::Status apply(ModuleOp module) final {
    TAC_ASSIGN_OR_RETURN(const v1::Profile chip, loadProfile(this->profile));
    std::vector<std::string> names;
    if constexpr (requires { this->deviceSpecs; }) {
      names.assign(this->deviceSpecs.begin(), this->deviceSpecs.end());
      names.push_back(chip.devices(0).name());
    }
    TAC_ASSIGN_OR_RETURN(const auto devices, selectDevices(chip, names));
    std::vector<Target> targets;
    targets.reserve(devices.size());
    for (const v1::Device *device : devices)
      targets.emplace_back(*device);
    return applyOn(module, targets);
  }

  /// `targets` are the host, then the accelerators of `device-specs` or else all.
  virtual absl::Status applyOn(ModuleOp module, ArrayRef<Target> targets) = 0;
};

void forEachPlacedOp(const ModelFacts &facts, function_ref<void(const OpView &)> visit) {
  for (const GraphRegion &region : findGraphRegions(facts, defaultTripCount))
    for (Operation *op : region.ops)
      visit(facts.view(op));
}

/// TAC's users match the wording of these remarks.
void remarkOn(const FilterResult &result, size_t number, ModuleOp module) {
  const bool isOnFunctions = result.filter->has_function_filter();
  const std::string kind =
      isOnFunctions ? "function filter " + v1::FunctionFilter::FunctionFilterType_Name(
                                               result.filter->function_filter().filter_type())
                    : "op filter";
  emitRemark(module.getLoc(), text(R"(Tac filter ({0}): filter type: {1}, filter_pattern: "{2}")",
                                   number, kind, printable(patternOf(*result.filter))));
  if (result.selected.empty())
    emitRemark(module.getLoc(),
               text("Tac filter ({0}) specified but not applied to any op", number));
  llvm::MapVector<Operation *, std::vector<std::string>> byFunction;
  for (Operation *op : result.selected)
    if (isOnFunctions)
      emitRemark(op->getLoc(), text("filtered by tac filter ({0})", number));
    else
      byFunction[op->getParentOfType<func::FuncOp>()].push_back(
          text(R"("{0}")", printable(op->getName().getStringRef())));
  for (const auto &[function, names] : byFunction)
    emitRemark(function->getLoc(),
               text("all ops filtered by tac filter ({0}): {1}", number, llvm::join(names, ", ")));
}

struct FilterPass : StatusPass<impl::FilterPassBase<FilterPass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override {
    v1::TacFilters filters;
    if (!file.empty()) {
      TAC_ASSIGN_OR_RETURN(filters, readFilters(file));
    }
    // TAC's option `use-test-setting` defines these three filters, names and all.
    if (useTestSetting) {
      filters.add_tac_filters()->mutable_function_filter()->set_function_name_pattern(
          "^testFunction");
      v1::FunctionFilter &include = *filters.add_tac_filters()->mutable_function_filter();
      include.set_function_name_pattern("testFunctionInclude");
      include.set_filter_type(v1::FunctionFilter::INCLUDE_TARGET_ANNOTATION);
      filters.add_tac_filters()->mutable_op_filter()->set_op_name_pattern("^test_op");
    }
    TAC_ASSIGN_OR_RETURN(const auto results, markFiltered(module, filters.tac_filters()));
    for (const auto [number, result] : llvm::enumerate(results))
      remarkOn(result, number, module);
    return absl::OkStatus();
  }
};

struct TargetAnnotationPass : ProfilePass<impl::TargetAnnotationPassBase<TargetAnnotationPass>> {
  using ProfilePass::ProfilePass;

  absl::Status applyOn(ModuleOp module, ArrayRef<Target> targets) override {
    // The host takes every op, so the devices listed after it get none.
    const auto isBeforeHost = [&](const Target &target) {
      const auto position = [&](const Target &wanted) {
        return llvm::find_if(deviceSpecs,
                             [&](StringRef name) { return sameName(name, wanted.device.name()); });
      };
      return position(target) < position(targets.front());
    };
    const ArrayRef<Target> preferred = targets.drop_front().take_while(isBeforeHost);
    const ModelFacts facts(module);
    forEachPlacedOp(facts, [&](const OpView &op) {
      if (op.op->hasAttr(attr::skipped) ||
          llvm::is_contained({OpKind::Dequantize, OpKind::FuncCall, OpKind::Quantize},
                             op.info->kind))
        return;
      const auto *first =
          llvm::find_if(preferred, [&](const Target &t) { return t.rules.accepts(op, facts); });
      const v1::Device &device = (first == preferred.end() ? targets.front() : *first).device;
      setPlacement(op.op, device.name(),
                   nameOf(device.float_bytes() > 0 ? InferenceType::Float : inferenceTypeOf(op)));
    });
    return absl::OkStatus();
  }
};

struct RaisePass : ProfilePass<impl::RaisePassBase<RaisePass>> {
  using ProfilePass::ProfilePass;

  absl::Status applyOn(ModuleOp module, ArrayRef<Target> targets) override {
    const ModelFacts facts(module);
    const std::vector<Partition> partitions =
        gatherClusters(module, facts, targets.front().device.name(),
                       {.skipHost = skipHost, .ignoreInferenceType = ignoreInferenceType});
    for (const auto [partition, outlined] :
         llvm::zip(partitions, outline(module, facts, partitions, Constants::Pass)))
      if (const Attribute version =
              payloadOf(partition.ops.front())->getAttr(attr::compilerVersion))
        outlined.function->setAttr(attr::compilerVersion, version);
    return absl::OkStatus();
  }
};

struct FoldConstantsPass : StatusPass<impl::FoldConstantsPassBase<FoldConstantsPass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override {
    copyConstantsIntoCallees(module, all);
    return absl::OkStatus();
  }
};

struct AlternativesPass : ProfilePass<impl::AlternativesPassBase<AlternativesPass>> {
  using ProfilePass::ProfilePass;

  absl::Status applyOn(ModuleOp module, ArrayRef<Target> targets) override {
    addAlternatives(module, targets);
    return absl::OkStatus();
  }
};

struct ComputeCostPass : ProfilePass<impl::ComputeCostPassBase<ComputeCostPass>> {
  using ProfilePass::ProfilePass;

  absl::Status applyOn(ModuleOp module, ArrayRef<Target> targets) override {
    return setComputeCosts(module, targets);
  }
};

struct OpCostPass : ProfilePass<impl::OpCostPassBase<OpCostPass>> {
  using ProfilePass::ProfilePass;

  absl::Status applyOn(ModuleOp module, ArrayRef<Target> targets) override {
    absl::Status status;
    forEachPlacedOp(ModelFacts(module), [&](const OpView &op) {
      const absl::StatusOr<const Target *> target = targetOf(op.op, targets);
      status.Update(target.status());
      if (!target.ok() || !*target || isa<func::CallOp>(op.op))
        return;
      const double us = (*target)->model.costOf(op, workOf(op)).us;
      op.op->setAttr(attr::cost, Builder(module).getF32FloatAttr(static_cast<float>(us)));
    });
    return status;
  }
};

struct PickPass : ProfilePass<impl::PickPassBase<PickPass>> {
  using ProfilePass::ProfilePass;

  absl::Status applyOn(ModuleOp module, ArrayRef<Target> targets) override {
    return pickAlternatives(module, targets);
  }
};

absl::Status transformFor(StringRef name, const std::string &profile, ModuleOp module) {
  TAC_ASSIGN_OR_RETURN(const v1::Profile chip, loadProfile(profile));
  TAC_ASSIGN_OR_RETURN(const v1::Device *device, findDevice(chip, name));
  for (const func::FuncOp function : module.getOps<func::FuncOp>())
    rewriteFunction(function, *device);
  return absl::OkStatus();
}

struct GpuTransformPass : StatusPass<impl::GpuTransformPassBase<GpuTransformPass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override { return transformFor("GPU", profile, module); }
};

struct NnapiTransformPass : StatusPass<impl::NnapiTransformPassBase<NnapiTransformPass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override { return transformFor("NNAPI", profile, module); }
};

struct ArithmeticCountPass : StatusPass<impl::ArithmeticCountPassBase<ArithmeticCountPass>> {
  absl::Status apply(ModuleOp module) override {
    forEachPlacedOp(ModelFacts(module), [&](const OpView &op) {
      constexpr double most = 0x1p62;
      if (const std::optional<double> count = arithmeticCount(op))
        op.op->setAttr(
            "_arithmetic_count",
            Builder(module).getI64IntegerAttr(
                hasStaticShapes(op) ? static_cast<int64_t>(std::min(*count, most)) : -1));
    });
    return absl::OkStatus();
  }
};

} // namespace
} // namespace tac
