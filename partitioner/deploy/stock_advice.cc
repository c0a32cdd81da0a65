#include "partitioner/deploy/stock_advice.h"

#include "dialect/op_semantics.h"
#include "partitioner/deploy/written_problem.h"
#include "partitioner/planning/caveats.h"
#include "partitioner/planning/simplest_plan.h"
#include "partitioner/planning/stock_following.h"
#include "partitioner/search/delegate_advice.h"
#include "partitioner/search/messages.h"
#include "support/text.h"

#include <set>

using namespace mlir;

namespace tac {
namespace {

v1::DelegateAdvice adviceFor(const search::Problem &problem, const search::Schedules &planned,
                             ArrayRef<Target> targets) {
  const search::DelegateChoice choice =
      search::closestDelegate(problem, planned, partitionCapsOf(targets));
  v1::DelegateAdvice advice;
  advice.set_follows_plan(choice.followsPlan);
  advice.set_is_default(choice.isDefault);
  advice.set_predicted_us(choice.predictedUs);
  advice.set_max_delegated_partitions(choice.maxPartitions);
  std::vector<search::Topology> graphs;
  graphs.reserve(problem.graphs.size());
  for (const search::Graph &graph : problem.graphs)
    graphs.push_back(*search::Topology::of(graph));
  search::addDelegateFaults(problem, graphs, *advice.mutable_faults());
  if (choice.device == search::host)
    return advice;

  advice.set_device(targets[choice.device].device.name());
  const v1::SupportRules &rules = targets[choice.device].rules.deviceWide();
  advice.set_fixed_partition_count(rules.fixed_partition_count());
  if (!choice.isDefault && !rules.how_to_set_partitions().empty())
    advice.add_notes(printable(rules.how_to_set_partitions()));
  if (!rules.how_to_apply().empty())
    advice.add_notes(printable(rules.how_to_apply()));
  return advice;
}

/// A delegate knows nothing of the user's constraints, so neither problem has any.
v1::DelegateAdvice adviceFor(const PartitionedModule &partitioned) {
  const ModelPlan &plan = partitioned.plan;
  const ArrayRef<Target> targets = plan.problem.targets();
  if (plan.rewrites.empty())
    return adviceFor(plan.problem.unconstrained(),
                     unconstrainedSchedules(plan.problem, schedulesOf(plan.solution.plan)),
                     targets);
  const WrittenProblem written(partitioned);
  return adviceFor(written.problem, written.schedules, targets);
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
  v1::DelegateAdvice advice = adviceFor(partitioned);
  const std::set<std::string> missing = missingKernels(partitioned);
  advice.set_follows_plan(advice.follows_plan() && missing.empty());
  advice.mutable_missing_kernels()->Add(missing.begin(), missing.end());
  return advice;
}

} // namespace tac
