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

std::vector<int> firstDevices(const Graph &graph, int start) {
  std::vector<int> devices;
  devices.reserve(graph.ops.size());
  for (const Op &op : graph.ops)
    devices.push_back(firstDeviceFor(op, start));
  return devices;
}

enum class Groups : std::uint8_t { Separate, Ignore };

/// Groups ops as LiteRT does. The first ready op sets the device of a partition, which then takes
/// every op of that device that is or becomes ready. A partition need not be connected.
Schedule groupByDevice(const Topology &topology, llvm::ArrayRef<int> deviceOf, Groups groups) {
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
      if (groups == Groups::Separate && own && group && own != group) {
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

bool allRunOn(const Graph &graph, const Partition &partition, int device) {
  return llvm::all_of(partition.ops, [&](int op) { return graph.ops[op].runsOn(device); });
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
    schedules.push_back(
        groupByDevice(topology, firstDevices(*topology.graph, start), Groups::Separate));
  return withinLimits(problem, graphs, std::move(schedules));
}

} // namespace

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

std::optional<Schedules> stockDelegate(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                                       int device) {
  Schedules schedules;
  for (const Topology &topology : graphs)
    schedules.push_back(DelegateRun(problem, topology, device)
                            .withLargest(problem.devices[device].delegateMaxPartitions));
  return withinLimits(problem, graphs, std::move(schedules));
}

std::optional<StockSetting> fastestStockSetting(const Problem &problem,
                                                llvm::ArrayRef<Topology> graphs) {
  std::optional<StockSetting> fastest;
  for (int device = host; device < problem.deviceCount(); ++device) {
    StockSetting setting{.device = device};
    bool isPossible = true;
    for (const Topology &topology : graphs) {
      const Graph &graph = *topology.graph;
      const Schedule schedule =
          device == host ? Schedule{{host, topology.order}}
                         : DelegateRun(problem, topology, device)
                               .withLargest(problem.devices[device].delegateMaxPartitions);
      isPossible &= llvm::all_of(schedule, [&](const Partition &partition) {
        return llvm::all_of(partition.ops, [&](int op) {
          return (partition.device == host || partition.device == device) &&
                 graph.ops[op].runsAsItIsOn(partition.device);
        });
      });
      setting.latencyUs += graph.runs * latencyUs(problem, topology, schedule);
    }
    // A delegate that takes no op ties with the host, but for rounding.
    if (isPossible && (!fastest || setting.latencyUs < fastest->latencyUs * (1 - 1e-10)))
      fastest = setting;
  }
  return fastest;
}

DelegateRun::DelegateRun(const Problem &problem, const Topology &topology, int device)
    : topology(topology), fallback(firstDevices(*topology.graph, host)) {
  const Graph &graph = *topology.graph;
  if (graph.hasDynamicTensors)
    return;
  std::vector<int> deviceOf = fallback;
  for (auto [op, chosen] : llvm::zip(graph.ops, deviceOf))
    chosen = op.runsAsItIsOn(device) ? device : chosen;
  // A partition that mixes groups fails when the delegate prepares it.
  for (Partition &partition : groupByDevice(topology, deviceOf, Groups::Ignore))
    if (partition.device == device &&
        partition.ops.size() >= problem.devices[device].delegateMinOps &&
        !mixesGroups(graph, partition))
      ranked.push_back(std::move(partition));
  std::ranges::stable_sort(ranked, std::greater<>(),
                           [](const Partition &partition) { return partition.ops.size(); });
}

Schedule DelegateRun::withLargest(size_t count) const {
  // The runtime groups the chosen ops afresh, which can join partitions.
  std::vector<int> deviceOf = fallback;
  for (const Partition &partition : candidates().take_front(count))
    for (const int op : partition.ops)
      deviceOf[op] = partition.device;
  return groupByDevice(topology, deviceOf, Groups::Separate);
}

} // namespace tac::search
