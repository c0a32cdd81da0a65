#include "partitioner/deploy/stock_advice.h"

#include "dialect/op_semantics.h"
#include "partitioner/deploy/written_problem.h"
#include "partitioner/planning/caveats.h"
#include "partitioner/search/delegate_advice.h"
#include "support/text.h"

#include <set>

using namespace mlir;

namespace tac {
namespace {

/// The plan's partitions, as indices into the problem without constraints.
search::Schedules unconstrainedSchedules(const ModelPlan &plan) {
  search::Schedules schedules;
  for (const auto [index, graph] : llvm::enumerate(plan.solution.plan.graphs)) {
    search::Schedule &schedule = schedules.emplace_back();
    for (const search::Partition &partition : graph.partitions) {
      schedule.push_back({partition.device});
      for (const int op : partition.ops)
        llvm::append_range(schedule.back().ops, plan.problem.membersOf(index, op));
    }
  }
  return schedules;
}

/// A delegate knows nothing of the user's constraints, so neither problem has any.
search::DelegateChoice closestDelegate(const PartitionedModule &partitioned) {
  const ModelPlan &plan = partitioned.plan;
  std::vector<uint32_t> caps;
  for (const Target &target : plan.problem.targets()) {
    const v1::StockDelegate &delegate = target.device.delegate();
    caps.push_back(delegate.has_partition_cap() ? delegate.partition_cap() : UINT32_MAX);
  }
  if (plan.rewrites.empty())
    return search::closestDelegate(plan.problem.unconstrained(), unconstrainedSchedules(plan),
                                   caps);
  const WrittenProblem written(partitioned);
  return search::closestDelegate(written.problem, written.schedules, caps);
}

std::set<std::string> missingKernels(const PartitionedModule &partitioned) {
  std::set<std::string> missing;
  for (const Partition &partition : partitioned.partitions)
    if (partition.device == partitioned.plan.message.host())
      for (Operation *op : partition.ops)
        if (const std::optional<std::string> code = missingStockKernel(payloadOf(op)))
          missing.insert(printable(*code));
  return missing;
}

} // namespace

v1::DelegateAdvice adviseStockDelegate(const PartitionedModule &partitioned) {
  const search::DelegateChoice choice = closestDelegate(partitioned);
  const std::set<std::string> missing = missingKernels(partitioned);
  v1::DelegateAdvice advice;
  advice.set_follows_plan(choice.followsPlan && missing.empty());
  advice.set_is_default(choice.isDefault);
  advice.set_predicted_us(choice.predictedUs);
  advice.set_max_delegated_partitions(choice.maxPartitions);
  if (choice.device != search::host)
    advice.set_device(partitioned.plan.problem.targets()[choice.device].device.name());
  advice.mutable_missing_kernels()->Add(missing.begin(), missing.end());
  return advice;
}

} // namespace tac
