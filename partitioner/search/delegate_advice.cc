#include "partitioner/search/delegate_advice.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace tac::search {
namespace {

/// Renumbers the ops into the order of `schedule`, and updates `schedule` to match.
Graph inOrderOf(const Graph &graph, Schedule &schedule) {
  Graph ordered{graph.name, graph.tensors, {}, graph.outputs, graph.runs, graph.hasDynamicTensors};
  ordered.ops.reserve(graph.ops.size());
  std::vector<int> newIndex(graph.ops.size());
  for (Partition &partition : schedule)
    for (int &op : partition.ops) {
      newIndex[op] = static_cast<int>(ordered.ops.size());
      for (int &earlier : ordered.ops.emplace_back(graph.ops[op]).after)
        earlier = newIndex[earlier];
      op = newIndex[op];
    }
  return ordered;
}

/// The accelerators' partitions, in an order that does not depend on when they run.
Schedule offloadedIn(Schedule schedule) {
  std::erase_if(schedule, [](const Partition &partition) { return partition.device == host; });
  for (Partition &partition : schedule)
    std::ranges::sort(partition.ops);
  std::ranges::sort(schedule, {}, &Partition::ops);
  return schedule;
}

double hostUs(const Graph &graph, llvm::ArrayRef<int> ops) {
  double us = 0;
  for (const int op : ops)
    us += graph.ops[op].costUs[host].value_or(0);
  return us;
}

/// One delegate on all graphs of a model.
class Trial {
public:
  Trial(const Problem &problem, llvm::ArrayRef<Topology> graphs, int device)
      : problem(problem), graphs(graphs) {
    for (const Topology &topology : graphs)
      runs.emplace_back(problem, topology, device);
  }

  /// A partition's saving does not depend on the others, so one pass finds the best count.
  uint32_t fastestCount(uint32_t cap) const {
    std::vector<double> savedUs;
    for (const auto [topology, run] : llvm::zip(graphs, runs)) {
      // The first partition stands for all other ops, and does not need to list them.
      Schedule partitions = {Partition()};
      llvm::append_range(partitions, run.candidates());
      // A count that reaches a partition with a fault is of no use.
      partitions.erase(std::find_if(partitions.begin() + 1, partitions.end(),
                                    [&](const Partition &partition) {
                                      return llvm::any_of(partition.ops, [&](int op) {
                                        return !topology.graph->ops[op].runsAsItIsOn(
                                            partition.device);
                                      });
                                    }),
                       partitions.end());
      const std::vector<CostBreakdown> costs = partitionCosts(problem, topology, partitions);
      savedUs.resize(std::max(savedUs.size(), partitions.size()));
      for (size_t rank = 1; rank < partitions.size(); ++rank)
        savedUs[rank] += topology.graph->runs *
                         (hostUs(*topology.graph, partitions[rank].ops) - costs[rank].totalUs);
    }
    savedUs.resize(std::min<size_t>(savedUs.size(), size_t{cap} + 1));
    std::partial_sum(savedUs.begin(), savedUs.end(), savedUs.begin());
    return std::ranges::max_element(savedUs) - savedUs.begin();
  }

private:
  const Problem &problem;
  llvm::ArrayRef<Topology> graphs;
  std::vector<DelegateRun> runs;
};

} // namespace

DelegateChoice closestDelegate(const Problem &problem, const Schedules &plan,
                               llvm::ArrayRef<std::optional<uint32_t>> partitionCaps) {
  DelegateChoice best{.followsPlan = true};
  // By device, the most partitions that the plan has in one graph.
  std::vector<uint32_t> planned(problem.devices.size());
  for (const auto [graph, schedule] : llvm::zip(problem.graphs, plan)) {
    std::vector<uint32_t> counts(planned.size());
    for (const Partition &partition : schedule) {
      best.predictedUs += graph.runs * hostUs(graph, partition.ops);
      best.followsPlan &= partition.device == host;
      planned[partition.device] = std::max(planned[partition.device], ++counts[partition.device]);
    }
  }
  if (best.followsPlan)
    return best;

  std::vector<Graph> ordered;
  ordered.reserve(plan.size());
  std::vector<Topology> graphs;
  Schedules wanted = plan;
  for (auto [graph, schedule] : llvm::zip(problem.graphs, wanted)) {
    graphs.push_back(*Topology::of(ordered.emplace_back(inOrderOf(graph, schedule))));
    schedule = offloadedIn(std::move(schedule));
  }
  for (int device = host + 1; device < problem.deviceCount() && !best.followsPlan; ++device) {
    if (planned[device] == 0)
      continue;
    const Trial trial(problem, graphs, device);
    const std::optional<uint32_t> cap = partitionCaps[device];
    const uint32_t usual = problem.devices[device].delegateMaxPartitions;
    llvm::SmallVector<uint32_t, 3> tried = {0};
    // The default comes first, so that it wins a tie.
    for (const uint32_t count : {usual, cap ? std::min(planned[device], *cap) : usual,
                                 cap ? trial.fastestCount(*cap) : usual}) {
      if (best.followsPlan || llvm::is_contained(tried, count))
        continue;
      tried.push_back(count);
      const DelegateResult result = applyDelegate(problem, graphs, device, count);
      const bool followsPlan = llvm::equal(llvm::map_range(result.schedules, offloadedIn), wanted);
      const bool isSound = !result.failure && result.wrongOps.empty();
      if (followsPlan || (isSound && result.latencyUs < best.predictedUs))
        best = {device, count, result.latencyUs, followsPlan, count == usual};
    }
  }
  return best;
}

} // namespace tac::search
