#include "partitioner/optimize/forecast.h"

#include "partitioner/problem/extraction.h"
#include "partitioner/search/baselines.h"
#include "support/text.h"

using namespace mlir;

namespace tac::optimizer {
namespace {

uint32_t offloadedOps(const search::Schedule &schedule) {
  size_t count = 0;
  for (const search::Partition &partition : schedule)
    count += partition.device == search::host ? 0 : partition.ops.size();
  return count;
}

bool anyOp(const search::Problem &problem, function_ref<bool(const search::Op &)> holds) {
  return llvm::any_of(problem.graphs,
                      [&](const search::Graph &graph) { return llvm::any_of(graph.ops, holds); });
}

/// No cost is that of a rewrite, or was measured.
bool isAsWritten(const ModelProblem &known) {
  return known.measurements().ByteSizeLong() == 0 &&
         !anyOp(known.unconstrained(), [](const search::Op &op) { return op.rewrittenOn != 0; });
}

} // namespace

Forecast::Forecast(ModuleOp module, ArrayRef<Target> targets, InputShapes shapes,
                   uint32_t tripCount, const EntryRuns &entryRuns)
    : ownFacts(std::in_place, module, std::move(shapes)), facts(*ownFacts),
      regions(findGraphRegions(facts, tripCount, entryRuns)), targets(targets) {}

Forecast::Forecast(const ModelProblem &known)
    : facts(known.facts()), regions(known.regions().vec()), targets(known.targets()),
      extracted(isAsWritten(known) ? &known.unconstrained() : nullptr) {}

const search::Problem &Forecast::problem() {
  if (!extracted)
    extracted = &ownProblem.emplace(extractProblem(facts, regions, targets));
  return *extracted;
}

bool Forecast::hasFaults(int device) {
  return anyOp(problem(), [&](const search::Op &op) {
    return op.blocks(device) || op.failsOn(device) || op.isWrongOn(device);
  });
}

absl::Status Forecast::solve(const search::SolveOptions &options) {
  if (std::exchange(isSolved, true))
    return absl::OkStatus();
  const search::Problem &problem = this->problem();
  TAC_ASSIGN_OR_RETURN(const search::Solution solution, search::solve(problem, options));
  message.set_predicted_us(solution.plan.predictedUs);
  for (const auto [graph, plan] : llvm::zip(problem.graphs, solution.plan.graphs)) {
    message.set_ops(message.ops() + graph.ops.size());
    message.set_offloaded_ops(message.offloaded_ops() + offloadedOps(plan.partitions));
    for (const search::Partition &partition : plan.partitions)
      usedDevices |= uint64_t{1} << partition.device;
  }
  if (const auto stock = search::fastestStockSetting(problem, solution.topologies)) {
    message.set_stock_us(stock->latencyUs);
    message.set_stock_device(problem.devices[stock->device].name);
  }
  for (int device = search::host + 1; device < problem.deviceCount(); ++device) {
    const search::DelegateResult result = search::applyDelegate(
        problem, solution.topologies, device, problem.devices[device].delegateMaxPartitions);
    v1::Optimization::Delegate &own = *message.add_delegates();
    own.set_device(problem.devices[device].name);
    own.set_predicted_us(result.latencyUs);
    own.set_fails_to_load(result.failure.has_value());
    own.set_wrong_ops(result.wrongOps.size());
    own.set_offloaded_ops(llvm::sum_of(llvm::map_range(result.schedules, offloadedOps)));
  }
  return absl::OkStatus();
}

std::vector<v1::Optimization::Leftover> Forecast::leftovers() const {
  std::vector<v1::Optimization::Leftover> all;
  for (const auto [device, target] : llvm::drop_begin(llvm::enumerate(targets))) {
    llvm::StringMap<size_t> byType;
    for (const auto [region, graph] : llvm::zip(regions, extracted->graphs))
      for (const auto [op, own] : llvm::zip(region.ops, graph.ops)) {
        if (region.isHostOnly || own.runsOn(static_cast<int>(device)))
          continue;
        const OpView view = facts.view(op);
        const auto [found, isNew] = byType.try_emplace(view.type, all.size());
        if (isNew) {
          v1::Optimization::Leftover &first = all.emplace_back();
          first.set_device(target.device.name());
          first.set_type(printable(view.type));
          first.set_reason(target.rules.refusals(view, facts).front());
        }
        all[found->second].set_count(all[found->second].count() + 1);
      }
  }
  return all;
}

} // namespace tac::optimizer
