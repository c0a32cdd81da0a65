#include "partitioner/search/baselines.h"

#include "partitioner/search/limit_tracker.h"

#include <llvm/ADT/STLExtras.h>

#include <queue>

namespace tac::search {
namespace {

/// The first device from `start` on that can run the op, wrapping round to the host. A rewrite is
/// the last resort.
int firstDeviceFor(const Op &op, int start) {
  const int count = static_cast<int>(op.costUs.size());
  for (const auto isOption : {&Op::runsAsItIsOn, &Op::runsOn})
    for (int step = 0; step < count; ++step)
      if ((op.*isOption)((start + step) % count))
        return (start + step) % count;
  return host;
}

bool allRunOn(const Graph &graph, const Partition &partition, int device) {
  return llvm::all_of(partition.ops, [&](int op) {
    return graph.ops[op].runsOn(device) || graph.ops[op].isWrongOn(device);
  });
}

bool mixesGroups(const Graph &graph, const Partition &partition) {
  std::optional<int32_t> group;
  return llvm::any_of(partition.ops, [&](int op) {
    const std::optional<int32_t> own = graph.ops[op].groupOn(partition.device);
    return own && std::exchange(group, own).value_or(*own) != *own;
  });
}

/// Keeps the partitions that cannot leave their device, then the largest.
std::optional<Schedules> withinLimits(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                                      Schedules schedules) {
  struct Candidate {
    const Graph *graph;
    Partition *partition;
    bool canLeave;
  };
  std::vector<Candidate> candidates;
  for (auto [topology, schedule] : llvm::zip(graphs, schedules))
    for (Partition &partition : schedule) {
      if (!allRunOn(*topology.graph, partition, partition.device))
        return std::nullopt;
      if (partition.device != host)
        candidates.push_back(
            {topology.graph, &partition, allRunOn(*topology.graph, partition, host)});
    }
  if (!hasLimits(problem))
    return schedules;

  std::ranges::stable_sort(candidates, std::greater<>(), [](const Candidate &candidate) {
    return std::pair(!candidate.canLeave, candidate.partition->ops.size());
  });
  LimitTracker tracker(problem);
  for (const Candidate &candidate : candidates) {
    if (tracker.admit(*candidate.graph, *candidate.partition))
      continue;
    if (!candidate.canLeave)
      return std::nullopt;
    candidate.partition->device = host;
  }
  for (Schedule &schedule : schedules) {
    Schedule merged;
    for (Partition &partition : schedule)
      if (!merged.empty() && merged.back().device == host && partition.device == host)
        llvm::append_range(merged.back().ops, partition.ops);
      else
        merged.push_back(std::move(partition));
    schedule = std::move(merged);
  }
  return schedules;
}

std::optional<Schedules> byFirstDevice(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                                       int start) {
  Schedules schedules;
  for (const Topology &topology : graphs)
    schedules.push_back(groupByDevice(topology, firstDevices(*topology.graph, start)));
  return withinLimits(problem, graphs, std::move(schedules));
}

/// `schedule` has the partitions that the delegate of `device` chose in graph `index`.
std::optional<DelegateFailure> failureIn(const Problem &problem, const Graph &graph, size_t index,
                                         const Schedule &schedule, int device) {
  using enum DelegateFailure::Cause;
  for (const auto [op, own] : llvm::enumerate(graph.ops))
    if (own.blocks(device))
      return DelegateFailure{Op, {index, static_cast<int>(op)}};
  if (graph.hasDynamicTensors && !problem.devices[device].delegateAllowsDynamicTensors)
    return DelegateFailure{DynamicTensor, {index}};
  for (const Partition &partition : schedule) {
    if (partition.device != device)
      continue;
    for (const int op : partition.ops)
      if (graph.ops[op].failsOn(device))
        return DelegateFailure{Op, {index, op}};
    if (mixesGroups(graph, partition))
      return DelegateFailure{MixedGroups, {index}};
  }
  return std::nullopt;
}

/// Sets the latency and the wrong ops from the schedules.
void measure(const Problem &problem, llvm::ArrayRef<Topology> graphs, DelegateResult &result) {
  result.latencyUs = 0;
  result.wrongOps.clear();
  for (const auto [index, topology, schedule] : llvm::enumerate(graphs, result.schedules)) {
    result.latencyUs += topology.graph->runs * delegateLatencyUs(problem, topology, schedule);
    for (const Partition &partition : schedule)
      for (const int op : partition.ops)
        if (topology.graph->ops[op].isWrongOn(partition.device))
          result.wrongOps.push_back({index, op});
  }
}

} // namespace

std::vector<int> firstDevices(const Graph &graph, int start) {
  std::vector<int> devices;
  devices.reserve(graph.ops.size());
  for (const Op &op : graph.ops)
    devices.push_back(firstDeviceFor(op, start));
  return devices;
}

Schedule groupByDevice(const Topology &topology, llvm::ArrayRef<int> deviceOf, int delegate) {
  using Queue = std::priority_queue<int, std::vector<int>, std::greater<>>;
  llvm::SmallVector<Queue, 4> ready(deviceOf.empty() ? 0 : *llvm::max_element(deviceOf) + 1);
  std::vector<size_t> waiting(topology.opCount());
  for (int op = 0; op < topology.opCount(); ++op) {
    waiting[op] = topology.predecessors[op].size();
    if (waiting[op] == 0)
      ready[deviceOf[op]].push(op);
  }

  Schedule schedule;
  for (size_t placed = 0; placed < waiting.size(); placed += schedule.back().ops.size()) {
    Queue &queue = *std::ranges::min_element(ready, {}, [](const Queue &candidate) {
      return candidate.empty() ? INT_MAX : candidate.top();
    });
    Partition &partition = schedule.emplace_back(Partition{.device = deviceOf[queue.top()]});
    std::optional<int32_t> group;
    std::vector<int> postponed;
    while (!queue.empty()) {
      const int op = queue.top();
      queue.pop();
      const std::optional<int32_t> own = topology.graph->ops[op].groupOn(partition.device);
      if (partition.device != delegate && own && group && own != group) {
        postponed.push_back(op);
        continue;
      }
      group = own ? own : group;
      partition.ops.push_back(op);
      for (const int successor : topology.successors[op])
        if (--waiting[successor] == 0)
          ready[deviceOf[successor]].push(successor);
    }
    for (const int op : postponed)
      queue.push(op);
  }
  return schedule;
}

std::optional<Schedules> hostOnly(const Problem &problem, llvm::ArrayRef<Topology> graphs) {
  Schedules schedules;
  for (const Topology &topology : graphs)
    schedules.push_back(topology.order.empty() ? Schedule() : Schedule{{host, topology.order}});
  return withinLimits(problem, graphs, std::move(schedules));
}

std::optional<Schedules> leastOffload(const Problem &problem, llvm::ArrayRef<Topology> graphs) {
  return byFirstDevice(problem, graphs, host);
}

std::optional<Schedules> firstFit(const Problem &problem, llvm::ArrayRef<Topology> graphs) {
  return byFirstDevice(problem, graphs, host + 1);
}

double delegateLatencyUs(const Problem &problem, const Topology &topology,
                         const Schedule &schedule) {
  double us = latencyUs(problem, topology, schedule);
  for (const Partition &partition : schedule)
    for (const int index : partition.ops)
      if (const Op &op = topology.graph->ops[index]; op.isWrongOn(partition.device))
        us += op.wrongUs[partition.device].value_or(0) - op.costUs[partition.device].value_or(0);
  return us;
}

void allowWrongOps(Problem &problem) {
  constexpr int device = host + 1;
  if (problem.deviceCount() <= device)
    return;
  for (Graph &graph : problem.graphs)
    for (Op &op : graph.ops)
      if (op.isWrongOn(device)) {
        op.costUs[device] = op.wrongUs[device];
        op.rewrittenOn &= ~(1U << device);
      }
}

DelegateResult applyDelegate(const Problem &problem, llvm::ArrayRef<Topology> graphs, int device,
                             uint32_t maxPartitions) {
  DelegateResult result;
  std::vector<DelegateRun> runs;
  for (const auto [index, topology] : llvm::enumerate(graphs)) {
    const Schedule &schedule = result.schedules.emplace_back(
        runs.emplace_back(problem, topology, device).withLargest(maxPartitions));
    if (!result.failure)
      result.failure = failureIn(problem, *topology.graph, index, schedule, device);
  }
  // A failure in one graph undoes the delegate in all.
  if (result.failure)
    for (auto [run, schedule] : llvm::zip(runs, result.schedules))
      schedule = run.withLargest(0);
  measure(problem, graphs, result);
  return result;
}

std::optional<DelegateResult> stockDelegate(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                                            int device) {
  DelegateResult result =
      applyDelegate(problem, graphs, device, problem.devices[device].delegateMaxPartitions);
  std::optional<Schedules> limited = withinLimits(problem, graphs, std::move(result.schedules));
  if (!limited)
    return std::nullopt;
  result.schedules = *std::move(limited);
  if (hasLimits(problem))
    measure(problem, graphs, result);
  return result;
}

std::optional<StockSetting> fastestStockSetting(const Problem &problem,
                                                llvm::ArrayRef<Topology> graphs) {
  std::optional<StockSetting> fastest;
  for (int device = host; device < problem.deviceCount(); ++device) {
    DelegateResult result;
    if (device == host) {
      for (const Topology &topology : graphs)
        result.schedules.push_back({{host, topology.order}});
      measure(problem, graphs, result);
    } else {
      result =
          applyDelegate(problem, graphs, device, problem.devices[device].delegateMaxPartitions);
    }
    bool isPossible = !result.failure;
    for (const auto [topology, schedule] : llvm::zip(graphs, result.schedules))
      for (const Partition &partition : schedule)
        for (const int op : partition.ops)
          isPossible &= (partition.device == host || partition.device == device) &&
                        topology.graph->ops[op].isClaimedBy(partition.device);
    // A delegate that takes no op ties with the host, but for rounding.
    if (isPossible && (!fastest || result.latencyUs < fastest->latencyUs * (1 - 1e-10)))
      fastest = {device, result.latencyUs};
  }
  return fastest;
}

DelegateRun::DelegateRun(const Problem &problem, const Topology &topology, int device)
    : topology(topology), delegate(device), fallback(firstDevices(*topology.graph, host)) {
  const Graph &graph = *topology.graph;
  if (graph.hasDynamicTensors && !problem.devices[device].delegateAllowsDynamicTensors)
    return;
  std::vector<int> deviceOf = fallback;
  for (auto [op, chosen] : llvm::zip(graph.ops, deviceOf))
    chosen = op.isClaimedBy(device) ? device : chosen;
  for (Partition &partition : groupByDevice(topology, deviceOf, device))
    if (partition.device == device)
      ranked.push_back(std::move(partition));
  // LiteRT ranks them with std::sort too, and the choice among equals follows its order.
  std::sort(ranked.begin(), ranked.end(), // NOLINT(modernize-use-ranges)
            [](const Partition &a, const Partition &b) { return a.ops.size() > b.ops.size(); });
  std::erase_if(ranked, [&](const Partition &partition) {
    return partition.ops.size() < problem.devices[device].delegateMinOps;
  });
}

Schedule DelegateRun::withLargest(size_t count) const {
  // The runtime groups the chosen ops afresh, which can join partitions.
  std::vector<int> deviceOf = fallback;
  for (const Partition &partition : candidates().take_front(count))
    for (const int op : partition.ops)
      deviceOf[op] = partition.device;
  return groupByDevice(topology, deviceOf, count > 0 ? delegate : host);
}

} // namespace tac::search
