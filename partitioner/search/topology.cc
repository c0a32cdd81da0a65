#include "partitioner/search/topology.h"

#include <llvm/ADT/STLExtras.h>

#include <queue>

namespace tac::search {
namespace {

/// Leaves out the ops of cycles, and those that need them.
std::vector<int> lowestFirstOrder(const Topology &topology) {
  const int count = static_cast<int>(topology.predecessors.size());
  std::vector<int> order;
  order.reserve(count);
  std::vector<size_t> waiting(count);
  // Holds only ops that the scan has passed, so it stays empty if the graph is in order.
  std::priority_queue<int, std::vector<int>, std::greater<>> ready;
  for (int op = 0; op < count; ++op)
    waiting[op] = topology.predecessors[op].size();
  for (int scanned = 0; scanned < count; ++scanned) {
    if (waiting[scanned] == 0)
      ready.push(scanned);
    while (!ready.empty()) {
      order.push_back(ready.top());
      ready.pop();
      for (const int successor : topology.successors[order.back()])
        if (--waiting[successor] == 0 && successor <= scanned)
          ready.push(successor);
    }
  }
  return order;
}

int opOnCycle(const Topology &topology) {
  enum class Mark : std::uint8_t { Blocked, Ordered, Visited };
  std::vector<Mark> marks(topology.predecessors.size(), Mark::Blocked);
  for (const int op : topology.order)
    marks[op] = Mark::Ordered;
  auto op = static_cast<int>(std::ranges::find(marks, Mark::Blocked) - marks.begin());
  while (std::exchange(marks[op], Mark::Visited) != Mark::Visited)
    op =
        *llvm::find_if(topology.predecessors[op], [&](int p) { return marks[p] != Mark::Ordered; });
  return op;
}

} // namespace

absl::StatusOr<Topology> Topology::of(const Graph &graph) {
  Topology topology{.graph = &graph};
  topology.producer.assign(graph.tensors.size(), -1);
  topology.consumers.resize(graph.tensors.size());
  topology.isOutput.resize(graph.tensors.size());
  topology.predecessors.resize(graph.ops.size());
  topology.successors.resize(graph.ops.size());
  const int count = static_cast<int>(graph.ops.size());

  for (const int tensor : graph.outputs)
    topology.isOutput[tensor] = true;
  for (int op = 0; op < count; ++op)
    for (const int tensor : graph.ops[op].outputs)
      if (const int other = std::exchange(topology.producer[tensor], op); other >= 0)
        return invalid("ops {0} and {1} both produce tensor {2}", other, op, tensor);
  for (int op = 0; op < count; ++op) {
    const auto needs = [&](int earlier) {
      if (earlier < 0 ||
          (!topology.successors[earlier].empty() && topology.successors[earlier].back() == op))
        return;
      topology.successors[earlier].push_back(op);
      topology.predecessors[op].push_back(earlier);
    };
    for (const int tensor : graph.ops[op].inputs) {
      topology.consumers[tensor].push_back(op);
      needs(topology.producer[tensor]);
    }
    llvm::for_each(graph.ops[op].after, needs);
  }
  topology.order = lowestFirstOrder(topology);
  if (topology.opCount() < count)
    return invalid("op {0} is on a cycle, so no order can run it", opOnCycle(topology));
  return topology;
}

Schedule scheduleOf(const Topology &topology, const Assignment &assignment) {
  // Partition k is at position 2k + 1, and host work at the even positions between.
  Schedule slots((2 * assignment.deviceOfPartition.size()) + 1);
  std::vector<int> position(topology.opCount());
  for (const int op : topology.order) {
    const int partition = assignment.partitionOfOp[op];
    if (partition == Assignment::onHost) {
      for (const int earlier : topology.predecessors[op])
        position[op] = std::max(position[op], (position[earlier] + 1) & ~1);
    } else {
      position[op] = (2 * partition) + 1;
      slots[position[op]].device = assignment.deviceOfPartition[partition];
    }
    slots[position[op]].ops.push_back(op);
  }
  std::erase_if(slots, [](const Partition &partition) { return partition.ops.empty(); });
  return slots;
}

void forEachCharge(const Problem &problem, const Topology &topology, const Schedule &schedule,
                   llvm::function_ref<void(const Charge &)> visit) {
  using enum Charge::Kind;
  const Graph &graph = *topology.graph;
  std::vector<size_t> partitionOf(graph.ops.size());
  for (const auto [index, partition] : llvm::enumerate(schedule))
    for (const int op : partition.ops)
      partitionOf[op] = index;

  std::vector<size_t> lastPresentIn(graph.tensors.size(), schedule.size());
  for (const auto [index, partition] : llvm::enumerate(schedule)) {
    const int device = partition.device;
    if (device != host)
      visit({Launch, index, -1, problem.devices[device].launchUs});
    for (const int op : partition.ops) {
      visit({Compute, index, op, graph.ops[op].costUs[device].value_or(0)});
      if (device == host)
        continue;
      for (const int tensor : graph.ops[op].inputs)
        if (std::exchange(lastPresentIn[tensor], index) != index)
          visit({Upload, index, tensor, graph.tensors[tensor].uploadUs[device]});
      for (const int tensor : graph.ops[op].outputs) {
        lastPresentIn[tensor] = index;
        const auto isElsewhere = [&](int reader) { return partitionOf[reader] != index; };
        if (topology.isOutput[tensor] || llvm::any_of(topology.consumers[tensor], isElsewhere))
          visit({Download, index, tensor, graph.tensors[tensor].downloadUs[device]});
      }
    }
  }
}

std::vector<CostBreakdown> partitionCosts(const Problem &problem, const Topology &topology,
                                          const Schedule &schedule) {
  // In the order of `Charge::Kind`.
  static constexpr std::array terms = {&CostBreakdown::launchUs, &CostBreakdown::uploadUs,
                                       &CostBreakdown::computeUs, &CostBreakdown::downloadUs};
  std::vector<CostBreakdown> costs(schedule.size());
  forEachCharge(problem, topology, schedule, [&](const Charge &charge) {
    costs[charge.partition].*terms[static_cast<size_t>(charge.kind)] += charge.us;
    costs[charge.partition].totalUs += charge.us;
  });
  return costs;
}

double latencyUs(const Problem &problem, const Topology &topology, const Schedule &schedule) {
  double us = 0;
  for (const CostBreakdown &cost : partitionCosts(problem, topology, schedule))
    us += cost.totalUs;
  return us;
}

} // namespace tac::search
