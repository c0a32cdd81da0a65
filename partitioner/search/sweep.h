#pragma once

#include "partitioner/search/baselines.h"
#include "partitioner/search/relaxation.h"

#include <functional>

namespace tac::search {

/// One graph of a sweep.
struct SweptGraph {
  const Topology &topology;
  const Relaxation &relaxation;
  /// Each op after all that need it.
  llvm::ArrayRef<int> order;
  /// How often the graph counts.
  double weight = 1;
};

struct SweepOptions {
  /// The most states kept after each op.
  size_t width = 1;
  /// Only plans that are faster than this are of interest.
  double ceilingUs = 0;
  bool enforceLimits = true;
  /// The sweep narrows to the least width once it has done this much work.
  uint64_t mostWork = UINT64_MAX;
  /// Polled after each op.
  std::function<bool()> isCancelled;
};

struct SweepResult {
  /// The best plan found. It is not always below the ceiling.
  std::optional<Schedules> schedules;
  /// No plan is faster. At most the ceiling.
  double lowerBoundUs = 0;
  /// In units of roughly equal time. It depends on the input alone.
  uint64_t work = 0;
  /// A wider sweep might do better.
  bool wasTruncated = false;
};

/// Dynamic programming over the ops, from the last to the first, that considers every valid plan:
/// the order of the sweep does not restrict the order in which ops run. Time is linear in the
/// number of ops and in `width`. The result is optimal if no step has more states than that.
SweepResult sweep(const Problem &problem, llvm::ArrayRef<SweptGraph> graphs,
                  const SweepOptions &options);

} // namespace tac::search
