#pragma once

#include "partitioner/search/expansion.h"

namespace tac::search {

/// Dominance pruning and beam truncation, for the states of one step.
///
/// The regret of state A against state B is the worst extra cost of finishing A the way that B
/// would finish: the launches of partitions that only B has open, and the transfers that only B can
/// avoid. B is dominated, and dropped, if A is cheaper by at least that regret.
///
/// If more states remain than the beam holds, those with the worst estimated total are dropped too.
/// Each lowers the bound of one survivor to its own bound minus the regret. So the lower bound
/// stays true, and it equals the cost unless a dropped state might have won.
class Pruning {
public:
  /// Leaves at most `width` states. Returns a lower bound on the plans that were dropped with no
  /// survivor to represent them, or infinity if there were none.
  double run(const StepContext &stepContext, size_t width, Layer &target);

  /// Pairs of states compared so far. A pair counts more often if the frontier is wide.
  uint64_t comparisons() const { return comparisonCount; }
  /// Whether the beam width has forced any state out.
  bool hasTruncated() const { return truncated; }

private:
  struct Mapping;

  double regretUs(const State &a, const State &b, double mostUs);
  double mapPartitions(const State &a, const State &b, Mapping &mapping) const;
  void dropDominated();
  double truncate(size_t width);
  uint64_t classOf(const State &state) const;

  const StepContext *context = nullptr;
  Layer *layer = nullptr;
  uint64_t comparisonCount = 0;
  bool truncated = false;
};

} // namespace tac::search
