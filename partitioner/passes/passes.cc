#include "partitioner/passes/passes.h"

#include "dialect/tfl_dialect.h"
#include "dialect/transforms/preparation.h"
#include "partitioner/apply/partitioned_module.h"
#include "partitioner/optimize/optimizer.h"
#include "partitioner/options.h"
#include "partitioner/outlining/annotate.h"
#include "partitioner/outlining/outline.h"
#include "partitioner/passes/status_pass.h"

#include <mlir/Dialect/Arith/IR/Arith.h>

using namespace mlir;

namespace tac {

#define GEN_PASS_DEF_ANNOTATEPASS
#define GEN_PASS_DEF_OPTIMIZEPASS
#define GEN_PASS_DEF_OUTLINEPASS
#define GEN_PASS_DEF_SIMPLIFYPASS
#define GEN_PASS_DEF_UNPARTITIONPASS
#include <partitioner/passes/passes.h.inc>

namespace {

struct AnnotatePass : StatusPass<impl::AnnotatePassBase<AnnotatePass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override {
    v1::PartitionOptions options;
    TAC_RETURN_IF_ERROR(setProfile(options, profile));
    options.mutable_devices()->Add(devices.begin(), devices.end());
    TAC_ASSIGN_OR_RETURN(const v1::Strategy chosen, strategyNamed(strategy));
    options.set_strategy(chosen);
    options.set_no_rewrites(noRewrites);

    TAC_RETURN_IF_ERROR(unpartition(module));
    TAC_RETURN_IF_ERROR(prepareForPlacement(module));
    TAC_ASSIGN_OR_RETURN(const auto problem, ModelProblem::build(module, options));
    TAC_ASSIGN_OR_RETURN(const ModelPlan plan, findPlan(*problem, options));
    const PartitionedModule partitioned(plan, ApplyTo::Original);
    annotate(partitioned.facts(), partitioned.partitions);
    markPartitions(partitioned.partitions);
    return absl::OkStatus();
  }
};

struct OutlinePass : StatusPass<impl::OutlinePassBase<OutlinePass>> {
  absl::Status apply(ModuleOp module) override {
    const ModelFacts facts(module);
    TAC_ASSIGN_OR_RETURN(const std::vector<Partition> partitions,
                         annotatedPartitions(module, facts));
    outline(module, facts, partitions);
    return absl::OkStatus();
  }
};

struct SimplifyPass : StatusPass<impl::SimplifyPassBase<SimplifyPass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override {
    v1::OptimizeOptions options;
    options.mutable_skip()->Add(skip.begin(), skip.end());
    TAC_RETURN_IF_ERROR(prepareForPlacement(module));
    return simplifyModule(module, options);
  }
};

struct OptimizePass : StatusPass<impl::OptimizePassBase<OptimizePass>> {
  using StatusPass::StatusPass;

  absl::Status apply(ModuleOp module) override {
    v1::PartitionOptions prediction;
    TAC_RETURN_IF_ERROR(setProfile(prediction, profile));
    prediction.mutable_devices()->Add(devices.begin(), devices.end());
    v1::OptimizeOptions options;
    options.mutable_skip()->Add(skip.begin(), skip.end());
    options.set_rescale_sums(rescaleSums);

    TAC_RETURN_IF_ERROR(unpartition(module));
    TAC_RETURN_IF_ERROR(prepareForPlacement(module));
    TAC_ASSIGN_OR_RETURN(const auto chip, Chip::of(prediction, module));
    return optimize(module, chip->targets(),
                    {prediction, options, /*isForStockDelegates=*/true, {}})
        .status();
  }
};

struct UnpartitionPass : StatusPass<impl::UnpartitionPassBase<UnpartitionPass>> {
  absl::Status apply(ModuleOp module) override { return unpartition(module); }
};

} // namespace
} // namespace tac
