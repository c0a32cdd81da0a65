#include "partitioner/job_optimization.h"

#include "dialect/diagnostics.h"
#include "partitioner/optimize/large_sums.h"
#include "partitioner/optimize/optimizer.h"
#include "support/text.h"

#include <mlir/IR/Verifier.h>

using namespace mlir;

namespace tac {
namespace {

OptimizerSettings settingsFor(const v1::Job &job, const std::function<bool()> &isCancelled) {
  const v1::Strategy strategy = job.options().strategy();
  const bool followsCost = strategy == v1::STRATEGY_UNSPECIFIED || strategy == v1::STRATEGY_BEST;
  return {job.options(), job.optimize(), job.convert_only() || !followsCost, isCancelled};
}

bool isSumOrMean(Operation *op) { return isOp(op, OpKind::Sum) || isOp(op, OpKind::Mean); }

using PlacedOp = std::pair<Operation *, const Target *>;

void warnOfLargeSums(const v1::Job &job, ArrayRef<PlacedOp> placed, JobOutputs &outputs) {
  constexpr size_t mostListed = 5;
  size_t count = 0;
  for (const auto &[op, target] : placed)
    if (const auto sum = optimizer::largeSumOf(op, std::max(1.0, job.optimize().max_activation()));
        sum && ++count <= mostListed)
      outputs.warn(optimizer::describeLargeSum(op, *sum, target->device.name()));
  if (count > mostListed)
    outputs.warn(text("the same holds for {0}", counted(count - mostListed, "more sum")));
}

/// With no plan, an op may run on any accelerator that takes it.
std::vector<PlacedOp> sumsInHalf(ModuleOp module, ArrayRef<Target> targets) {
  std::vector<PlacedOp> placed;
  std::optional<ModelFacts> facts;
  module.walk([&](Operation *op) {
    if (!isSumOrMean(op))
      return;
    const OpView view = (facts ? *facts : facts.emplace(module)).view(op);
    const Target *target = llvm::find_if(targets.drop_front(), [&](const Target &own) {
      return own.computesInHalf(view) && own.rules.accepts(view, *facts);
    });
    if (target != targets.end())
      placed.emplace_back(op, target);
  });
  return placed;
}

} // namespace

absl::Status optimizeForJob(const v1::Job &job, ModuleOp module,
                            const std::function<bool()> &isCancelled, JobOutputs &outputs) {
  TAC_ASSIGN_OR_RETURN(const auto chip, Chip::of(job.options(), module));
  TAC_ASSIGN_OR_RETURN(v1::Optimization report,
                       optimize(module, chip->targets(), settingsFor(job, isCancelled)));
  if (const ErrorCapture errors(module.getContext());
      !report.changes().empty() && failed(verify(module)))
    return absl::InternalError(
        text("the optimized module is not valid: {0}", messageOf(errors.status())));
  report.set_profile(printable(chip->profile().name()));
  *outputs.summary.mutable_optimization() = std::move(report);
  if (job.convert_only())
    warnOfLargeSums(job, sumsInHalf(module, chip->targets()), outputs);
  return absl::OkStatus();
}

absl::Status previewForJob(const v1::Job &job, const ModelProblem &problem,
                           const std::function<bool()> &isCancelled, JobOutputs &outputs) {
  constexpr size_t mostOps = 10'000;
  size_t ops = 0;
  for (const GraphRegion &region : problem.regions())
    ops += region.ops.size();
  if (ops > mostOps)
    return absl::OkStatus();
  absl::StatusOr<std::optional<v1::Optimization>> preview =
      previewOptimization(problem, settingsFor(job, isCancelled));
  // The plan stands without a preview.
  if (!preview.ok())
    return absl::IsCancelled(preview.status()) ? preview.status() : absl::OkStatus();
  outputs.hasTriedOptimizer = true;
  if (preview->has_value()) {
    *outputs.summary.mutable_preview() = **std::move(preview);
    outputs.summary.mutable_preview()->set_profile(printable(problem.profile().name()));
  }
  return absl::OkStatus();
}

void useOriginalStock(const v1::Optimization &optimization, v1::Plan &plan) {
  const v1::Optimization::Prediction &before = optimization.before();
  for (v1::Plan::Baseline &baseline : *plan.mutable_baselines())
    if (baseline.strategy() == "stock") {
      baseline.set_predicted_us(before.stock_us());
      baseline.set_device(before.stock_device());
    }
  plan.clear_delegate_faults();
  for (const v1::Optimization::Delegate &delegate : before.delegates()) {
    if (!delegate.fails_to_load() && delegate.wrong_ops() == 0)
      continue;
    v1::DelegateFault &fault = *plan.add_delegate_faults();
    fault.set_device(delegate.device());
    fault.set_fails_to_load(delegate.fails_to_load());
    fault.set_wrong_ops(delegate.wrong_ops());
    fault.set_description(
        text("the stock {0} delegate {1} the model as it came", printable(delegate.device()),
             delegate.fails_to_load() ? "fails to load" : "gives wrong values on"));
  }
}

void warnOfLargeSums(const v1::Job &job, const ModelPlan &plan, JobOutputs &outputs) {
  std::vector<PlacedOp> placed;
  for (const Partition &partition : plan.partitions)
    for (const Target &target : plan.problem.targets())
      if (target.usesHalf() && target.device.name() == partition.device)
        for (Operation *op : partition.ops)
          if (isSumOrMean(op) && target.computesInHalf(plan.problem.facts().view(op)))
            placed.emplace_back(op, &target);
  warnOfLargeSums(job, placed, outputs);
}

} // namespace tac
