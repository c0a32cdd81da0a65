#pragma once

// Strategies that cut by what a device can run. Each gives one schedule for each graph, or nothing
// if it cannot meet the constraints. A partition that would break a limit goes back to the host.

#include "partitioner/search/topology.h"

namespace tac::search {

using Schedules = std::vector<Schedule>;

/// By op, the first device from `start` on that can run it, wrapping round to the host.
std::vector<int> firstDevices(const Graph &graph, int start);

/// Groups ops as LiteRT does. The first ready op sets the device of a partition, which then takes
/// every op of that device that is or becomes ready. A partition need not be connected. Ops of
/// unequal groups get separate partitions, except on `delegate`, whose stock delegate knows nothing
/// of groups.
Schedule groupByDevice(const Topology &topology, llvm::ArrayRef<int> deviceOf, int delegate = host);

std::optional<Schedules> hostOnly(const Problem &problem, llvm::ArrayRef<Topology> graphs);

/// Offloads only the ops that the host may not run.
std::optional<Schedules> leastOffload(const Problem &problem, llvm::ArrayRef<Topology> graphs);

/// Each op goes to the first accelerator that can run it.
std::optional<Schedules> firstFit(const Problem &problem, llvm::ArrayRef<Topology> graphs);

struct OpIndex {
  size_t graph = 0;
  int op = 0;
};

/// Why a stock delegate fails to load a model.
struct DelegateFailure {
  enum class Cause : std::uint8_t { Op, DynamicTensor, MixedGroups };

  Cause cause = Cause::Op;
  /// `op` has a meaning only for `Cause::Op`.
  OpIndex place;
};

/// What a stock delegate does with a whole model.
struct DelegateResult {
  /// If the delegate fails, they offload nothing to it.
  Schedules schedules;
  double latencyUs = 0;
  std::optional<DelegateFailure> failure;
  /// The ops that it runs with wrong values.
  std::vector<OpIndex> wrongOps;
};

/// Applies the delegate of `device` with this `max_delegated_partitions`, whatever the problem's
/// limits.
DelegateResult applyDelegate(const Problem &problem, llvm::ArrayRef<Topology> graphs, int device,
                             uint32_t maxPartitions);

/// What the stock delegate of `device` does with its default options.
std::optional<DelegateResult> stockDelegate(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                                            int device);

/// As `latencyUs`, but an op that its delegate computes wrongly costs what it does there.
double delegateLatencyUs(const Problem &problem, const Topology &topology,
                         const Schedule &schedule);

/// Gives the ops that the first accelerator's delegate computes wrongly their cost there, so that
/// its schedules are valid plans of the problem.
void allowWrongOps(Problem &problem);

/// The best that a user gets without a plan.
struct StockSetting {
  /// Whose delegate is applied. The host stands for no delegate.
  int device = host;
  double latencyUs = 0;
};

/// The fastest of the host alone and each stock delegate that loads, whatever the problem's
/// limits. Nothing if each of those leaves an op with no device to run on.
std::optional<StockSetting> fastestStockSetting(const Problem &problem,
                                                llvm::ArrayRef<Topology> graphs);

/// The stock delegate on one graph, which knows nothing of the problem's limits.
class DelegateRun {
public:
  DelegateRun(const Problem &problem, const Topology &topology, int device);

  /// The partitions that the delegate claims, the largest first.
  llvm::ArrayRef<Partition> candidates() const { return ranked; }

  /// The result of its `max_delegated_partitions` option.
  Schedule withLargest(size_t count) const;

private:
  const Topology &topology;
  int delegate;
  /// By op, where it runs if the delegate does not take it.
  std::vector<int> fallback;
  std::vector<Partition> ranked;
};

} // namespace tac::search
