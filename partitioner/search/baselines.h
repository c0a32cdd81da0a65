#pragma once

// Strategies that cut by what a device can run. Each gives one schedule for each graph, or nothing
// if it cannot meet the constraints. A partition that would break a limit goes back to the host.

#include "partitioner/search/topology.h"

namespace tac::search {

using Schedules = std::vector<Schedule>;

std::optional<Schedules> hostOnly(const Problem &problem, llvm::ArrayRef<Topology> graphs);

/// Offloads only the ops that the host may not run.
std::optional<Schedules> leastOffload(const Problem &problem, llvm::ArrayRef<Topology> graphs);

/// Each op goes to the first accelerator that can run it.
std::optional<Schedules> firstFit(const Problem &problem, llvm::ArrayRef<Topology> graphs);

/// What the stock delegate of `device` does with its default options.
std::optional<Schedules> stockDelegate(const Problem &problem, llvm::ArrayRef<Topology> graphs,
                                       int device);

/// The best that a user gets without a plan.
struct StockSetting {
  /// Whose delegate is applied. The host stands for no delegate.
  int device = host;
  double latencyUs = 0;
};

/// The fastest of the host alone and each accelerator's stock delegate, whatever the problem's
/// limits. Nothing if each of those leaves an op with no device to run on.
std::optional<StockSetting> fastestStockSetting(const Problem &problem,
                                                llvm::ArrayRef<Topology> graphs);

/// The stock delegate on one graph, which knows nothing of the problem's limits.
class DelegateRun {
public:
  DelegateRun(const Problem &problem, const Topology &topology, int device);

  /// The partitions that the delegate can take, the largest first.
  llvm::ArrayRef<Partition> candidates() const { return ranked; }

  /// The result of its `max_delegated_partitions` option.
  Schedule withLargest(size_t count) const;

private:
  const Topology &topology;
  /// By op, where it runs if the delegate does not take it.
  std::vector<int> fallback;
  std::vector<Partition> ranked;
};

} // namespace tac::search
