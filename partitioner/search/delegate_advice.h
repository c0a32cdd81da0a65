#pragma once

#include "partitioner/search/baselines.h"

namespace tac::search {

/// One stock delegate and its `max_delegated_partitions`.
struct DelegateChoice {
  /// The host stands for no delegate.
  int device = host;
  uint32_t maxPartitions = 0;
  double predictedUs = 0;
  bool followsPlan = false;
  /// The delegate's default gives the same partitions.
  bool isDefault = false;
};

/// The choice that gives the plan's partitions on a model whose ops are in the plan's order, or
/// else the fastest among the plan's devices that loads and gives right values. The host can run
/// every op of `problem`. `partitionCaps` has, for each device, the most that its option can be set
/// to, or nothing if it has no such option.
DelegateChoice closestDelegate(const Problem &problem, const Schedules &plan,
                               llvm::ArrayRef<std::optional<uint32_t>> partitionCaps);

} // namespace tac::search
