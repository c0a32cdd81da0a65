#pragma once

#include "partitioner/search/baselines.h"
#include "partitioner/search/limit_prices.h"
#include "partitioner/search/relaxation.h"

#include <functional>

namespace tac::search {

/// One of the graphs that a beam search places.
struct SearchGraph {
  const Topology &topology;
  const Relaxation &relaxation;
  /// The order in which to place the ops. Each op comes after all of its successors.
  llvm::ArrayRef<int> order;
  /// How often the graph counts.
  double weight = 1;
};

struct BeamOptions {
  /// The beam width: the most states that are kept after each op.
  size_t width = 1;
  /// Only plans that are faster than this are of interest.
  double upperBoundUs = 0;
  bool enforceLimits = true;
  /// Unless empty, the beam counts a state's use of the limits against it at these prices.
  LimitPrices prices;
  /// After this much work, the beam narrows to its least width. Where the frontier is so wide that
  /// even this is slow, the search gives up.
  uint64_t mostWork = UINT64_MAX;
  /// Polled after each op.
  std::function<bool()> isCancelled;
};

struct BeamResult {
  /// The best plan found. It may be slower than the upper bound.
  std::optional<Schedules> schedules;
  /// No plan is faster than this. It is never above the upper bound.
  double lowerBoundUs = 0;
  /// The work done, in units that take roughly equal time. It depends only on the input.
  uint64_t work = 0;
  /// The beam dropped states, so a wider one might do better.
  bool wasTruncated = false;
};

/// Dynamic programming over a frontier that moves from the last op to the first. It considers every
/// valid plan, because the order in which ops are placed does not restrict the order in which they
/// run. Time is linear in the number of ops and in the beam width. The result is optimal if no step
/// has more states than the beam holds.
BeamResult beamSearch(const Problem &problem, llvm::ArrayRef<SearchGraph> graphs,
                      const BeamOptions &options);

} // namespace tac::search
