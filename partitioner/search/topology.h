#pragma once

#include "partitioner/search/problem.h"
#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>

namespace tac::search {

/// The dependencies between the ops of one graph.
struct Topology {
  using List = llvm::SmallVector<int, 2>;

  /// Fails if a tensor has two producers, or if ops need each other.
  static absl::StatusOr<Topology> of(const Graph &graph);

  int opCount() const { return static_cast<int>(order.size()); }

  /// Must outlive the topology.
  const Graph *graph = nullptr;
  /// By tensor; -1 for an input.
  std::vector<int> producer;
  std::vector<List> consumers;
  std::vector<bool> isOutput;
  /// By op, through tensors or `after`, without repeats.
  std::vector<List> predecessors;
  std::vector<List> successors;
  /// A valid running order: the graph's own, if that is one.
  std::vector<int> order;
};

/// Accelerator partitions in running order, and which of them each op is in.
struct Assignment {
  static constexpr int onHost = -1;

  std::vector<int> deviceOfPartition;
  std::vector<int> partitionOfOp;
};

/// Runs each host op as early as it can, and leaves out partitions that have no ops.
Schedule scheduleOf(const Topology &topology, const Assignment &assignment);

/// One term of a schedule's latency.
struct Charge {
  enum class Kind : std::uint8_t { Launch, Upload, Compute, Download };

  Kind kind;
  /// An index into the schedule.
  size_t partition;
  /// The op that is computed, or the tensor that is moved.
  int subject;
  double us;
};

/// Visits every term of a schedule's latency. Plans, explanations, `tac.cost` and calibration all
/// count launches and transfers by this; only the verifier counts them for itself.
void forEachCharge(const Problem &problem, const Topology &topology, const Schedule &schedule,
                   llvm::function_ref<void(const Charge &)> visit);

/// The charges of one partition, summed by kind.
struct CostBreakdown {
  double launchAndTransfersUs() const { return uploadUs + launchUs + downloadUs; }

  double uploadUs = 0;
  double launchUs = 0;
  double computeUs = 0;
  double downloadUs = 0;
  /// The sum of the others.
  double totalUs = 0;
};

/// One for each partition of a valid schedule.
std::vector<CostBreakdown> partitionCosts(const Problem &problem, const Topology &topology,
                                          const Schedule &schedule);

double latencyUs(const Problem &problem, const Topology &topology, const Schedule &schedule);

} // namespace tac::search
