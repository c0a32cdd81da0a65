#pragma once

#include "partitioner/search/baselines.h"
#include "partitioner/search/limit_prices.h"
#include "partitioner/search/weighted_graph.h"

#include <functional>

namespace tac::search {

struct LocalSearchOptions {
  /// What the limits are thought to be worth, if anything is known.
  LimitPrices prices;
  /// The search stops at a plan that is this fast.
  double enoughUs = 0;
  /// With a plan that is this fast, it has only a quarter of its patience.
  double nearlyEnoughUs = 0;
  /// It stops after this much work without a better plan, or after `mostWork` in all.
  uint64_t patience = 0;
  uint64_t mostWork = 0;
  std::function<bool()> isCancelled;
};

struct LocalSearchResult {
  /// The fastest plan found that meets the limits.
  std::optional<Schedules> schedules;
  uint64_t work = 0;
};

/// Improves plans by moving ops and by cutting partitions afresh. The `starts` may break the
/// devices' limits, and so may the plans on the way: a broken limit costs a penalty, which rises
/// until it is met and falls while it is. The work of one round is linear in the size of the
/// graphs.
LocalSearchResult localSearch(const Problem &problem, llvm::ArrayRef<WeightedGraph> graphs,
                              llvm::ArrayRef<Schedules> starts, const LocalSearchOptions &options);

} // namespace tac::search
