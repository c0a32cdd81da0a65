#include "partitioner/search/verifier.h"

#include "support/text.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace tac::search {
namespace {

template <typename... Args>
absl::Status broken(const char *pattern, Args &&...args) {
  return absl::InternalError(text(pattern, std::forward<Args>(args)...));
}

absl::Status checkClaims(double actualUs, double predictedUs, double boundUs, bool optimal) {
  const double slack = (1e-7 * actualUs) + 1e-6;
  if (!(std::abs(predictedUs - actualUs) <= slack))
    return broken("P8: predicted {0} us, but the partitions take {1} us", predictedUs, actualUs);
  if (!(boundUs <= actualUs + slack) || (optimal && boundUs < actualUs - slack))
    return broken("P9: the bound of {0} us contradicts the latency of {1} us", boundUs, actualUs);
  return absl::OkStatus();
}

class GraphCheck {
public:
  GraphCheck(const Problem &problem, const Graph &graph, const Schedule &partitions)
      : problem(problem), graph(graph), partitions(partitions), partitionOf(graph.ops.size(), -1),
        rankOf(graph.ops.size()), producer(graph.tensors.size(), -1) {}

  absl::StatusOr<double> latencyUs() {
    TAC_RETURN_IF_ERROR(checkCover());
    TAC_RETURN_IF_ERROR(checkOrder());
    std::vector<bool> leaves(graph.tensors.size());
    for (const int tensor : graph.outputs)
      leaves[tensor] = true;
    for (const auto [index, op] : llvm::enumerate(graph.ops))
      for (const int tensor : op.inputs)
        if (producer[tensor] >= 0 && partitionOf[producer[tensor]] != partitionOf[index])
          leaves[tensor] = true;

    double total = 0;
    for (const Partition &partition : partitions) {
      TAC_ASSIGN_OR_RETURN(const double computeUs, checkMembers(partition));
      total += computeUs + (partition.device == host ? 0 : handoverUs(partition, leaves));
    }
    return total;
  }

private:
  absl::Status checkCover() {
    int rank = 0;
    for (const auto [index, partition] : llvm::enumerate(partitions)) {
      if (partition.ops.empty())
        return broken("P1: partition {0} is empty", index);
      for (const int op : partition.ops) {
        if (op < 0 || std::cmp_greater_equal(op, graph.ops.size()) || partitionOf[op] >= 0)
          return broken("P1: op {0} is placed twice, or does not exist", op);
        partitionOf[op] = static_cast<int>(index);
        rankOf[op] = rank++;
        for (const int tensor : graph.ops[op].outputs)
          producer[tensor] = op;
      }
    }
    if (const auto missing = std::ranges::find(partitionOf, -1); missing != partitionOf.end())
      return broken("P1: op {0} is in no partition", missing - partitionOf.begin());
    return absl::OkStatus();
  }

  absl::Status checkOrder() const {
    for (const auto [index, op] : llvm::enumerate(graph.ops)) {
      llvm::SmallVector<int> needed(op.after.begin(), op.after.end());
      for (const int tensor : op.inputs)
        needed.push_back(producer[tensor]);
      for (const int earlier : needed)
        if (earlier >= 0 && rankOf[earlier] >= rankOf[index])
          return broken("P2: op {0} runs before op {1}, which it needs", index, earlier);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<double> checkMembers(const Partition &partition) const {
    if (partition.device < 0 || partition.device >= problem.deviceCount())
      return broken("P3: there is no device {0}", partition.device);
    const Device &device = problem.devices[partition.device];
    double computeUs = 0;
    std::optional<int32_t> group;
    for (const int op : partition.ops) {
      const std::optional<double> cost = graph.ops[op].costUs[partition.device];
      if (!cost)
        return broken("P3: {0} cannot run op {1}", device.name, op);
      computeUs += *cost;
      if (const auto own = graph.ops[op].groupOn(partition.device))
        if (std::exchange(group, own).value_or(*own) != *own)
          return broken("P4: op {0} is of another group than its partition on {1}", op,
                        device.name);
    }
    if (partition.device != host && partition.ops.size() < device.minOps)
      return broken("P5: a partition on {0} has {1} ops, and needs {2}", device.name,
                    partition.ops.size(), device.minOps);
    return computeUs;
  }

  double handoverUs(const Partition &partition, const std::vector<bool> &leaves) const {
    double us = problem.devices[partition.device].launchUs;
    std::vector<int> uploaded;
    for (const int op : partition.ops) {
      for (const int tensor : graph.ops[op].inputs)
        if (producer[tensor] < 0 || partitionOf[producer[tensor]] != partitionOf[op])
          uploaded.push_back(tensor);
      for (const int tensor : graph.ops[op].outputs)
        us += leaves[tensor] ? graph.tensors[tensor].downloadUs[partition.device] : 0;
    }
    std::ranges::sort(uploaded);
    for (const int tensor : llvm::make_range(uploaded.begin(), llvm::unique(uploaded)))
      us += graph.tensors[tensor].uploadUs[partition.device];
    return us;
  }

  const Problem &problem;
  const Graph &graph;
  const Schedule &partitions;
  std::vector<int> partitionOf;
  std::vector<int> rankOf;
  std::vector<int> producer;
};

absl::Status checkLimits(const Problem &problem, const Plan &plan, int index) {
  const Device &device = problem.devices[index];
  size_t count = 0;
  uint64_t bytes = 0;
  std::vector<bool> isHeld(problem.weightBytes.size());
  for (const auto [graph, planned] : llvm::zip(problem.graphs, plan.graphs))
    for (const Partition &partition : planned.partitions) {
      if (partition.device != index)
        continue;
      ++count;
      for (const int op : partition.ops)
        for (const int weight : graph.ops[op].weights) {
          bytes += isHeld[weight] ? 0 : problem.weightBytes[weight];
          isHeld[weight] = true;
        }
    }
  if (device.maxPartitions && count > *device.maxPartitions)
    return broken("P6: {0} has {1} partitions, over its limit of {2}", device.name, count,
                  *device.maxPartitions);
  if (device.memoryBytes && bytes > *device.memoryBytes)
    return broken("P7: {0} holds {1} bytes of weights, over its limit of {2}", device.name, bytes,
                  *device.memoryBytes);
  return absl::OkStatus();
}

} // namespace

absl::Status verifyPartitions(const Problem &problem, llvm::ArrayRef<Schedule> schedules) {
  if (schedules.size() != problem.graphs.size())
    return broken("P1: the plan has {0} graphs, and the problem {1}", schedules.size(),
                  problem.graphs.size());
  Plan plan;
  for (const auto [graph, schedule] : llvm::zip(problem.graphs, schedules)) {
    TAC_RETURN_IF_ERROR(at("graph " + quote(graph.name),
                           GraphCheck(problem, graph, schedule).latencyUs().status()));
    plan.graphs.push_back({.partitions = schedule});
  }
  for (int device = host + 1; device < problem.deviceCount(); ++device)
    TAC_RETURN_IF_ERROR(checkLimits(problem, plan, device));
  return absl::OkStatus();
}

absl::Status verifyPlan(const Problem &problem, const Plan &plan) {
  if (plan.graphs.size() != problem.graphs.size())
    return broken("P1: the plan has {0} graphs, and the problem {1}", plan.graphs.size(),
                  problem.graphs.size());
  double totalUs = 0;
  for (const auto [graph, planned] : llvm::zip(problem.graphs, plan.graphs)) {
    const absl::StatusOr<double> us = GraphCheck(problem, graph, planned.partitions).latencyUs();
    const absl::Status status =
        us.ok() ? checkClaims(*us, planned.predictedUs, planned.lowerBoundUs, planned.optimal)
                : us.status();
    if (!status.ok())
      return at("graph " + quote(graph.name), status);
    totalUs += graph.runs * *us;
  }
  for (int device = host + 1; device < problem.deviceCount(); ++device)
    TAC_RETURN_IF_ERROR(checkLimits(problem, plan, device));
  return checkClaims(totalUs, plan.predictedUs, plan.lowerBoundUs, plan.optimal);
}

} // namespace tac::search
