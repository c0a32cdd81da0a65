#include "partitioner/planning/stock_following.h"

#include "partitioner/search/delegate_advice.h"

namespace tac {

std::vector<std::optional<uint32_t>> partitionCapsOf(llvm::ArrayRef<Target> targets) {
  std::vector<std::optional<uint32_t>> caps;
  for (const Target &target : targets) {
    const v1::StockDelegate &delegate = target.device.delegate();
    caps.emplace_back(delegate.has_partition_cap() ? delegate.partition_cap() : UINT32_MAX);
    if (target.rules.deviceWide().fixed_partition_count())
      caps.back().reset();
  }
  return caps;
}

search::Schedules unconstrainedSchedules(const ModelProblem &problem, search::Schedules schedules) {
  for (auto [graph, schedule] : llvm::enumerate(schedules))
    for (search::Partition &partition : schedule)
      for (const int op : std::exchange(partition.ops, {}))
        llvm::append_range(partition.ops, problem.membersOf(graph, op));
  return schedules;
}

bool stockFollows(const search::Problem &problem, const search::Schedules &schedules,
                  llvm::ArrayRef<std::optional<uint32_t>> partitionCaps) {
  int device = search::host;
  std::optional<search::Problem> rewritten;
  for (const auto [graph, schedule] : llvm::enumerate(schedules))
    for (const search::Partition &partition : schedule) {
      if (partition.device == search::host)
        continue;
      if (const int other = std::exchange(device, partition.device);
          other != search::host && other != device)
        return false;
      for (const int index : partition.ops) {
        if (!problem.graphs[graph].ops[index].needsRewriteOn(device))
          continue;
        search::Op &op =
            (rewritten ? *rewritten : rewritten.emplace(problem)).graphs[graph].ops[index];
        const std::optional<double> us = op.costUs[device];
        op.keepOff(device);
        op.costUs[device] = us;
        op.rewrittenOn = 0;
        op.blocking &= ~(1U << device);
      }
    }
  return search::closestDelegate(rewritten ? *rewritten : problem, schedules, partitionCaps)
      .followsPlan;
}

bool stockFollows(const ModelProblem &problem, const search::Schedules &schedules) {
  return problem.stateDevice() == search::host &&
         stockFollows(problem.unconstrained(), unconstrainedSchedules(problem, schedules),
                      partitionCapsOf(problem.targets()));
}

} // namespace tac
