#pragma once

#include "partitioner/search/expansion.h"

namespace tac::search {

/// Thins out a layer of the sweep.
///
/// The regret of state A against B is the most that A can lose by copying whatever B does next:
/// the launches of stages that only B has open, and the transfers that only B can avoid. If A is
/// ahead by that much, B is dropped and nothing is lost. If there are still too many states, the
/// least promising go, and each lowers the bound of a survivor to its own less the regret. So the
/// bound stays true, and meets the cost unless a dropped state might have won.
class Pruning {
public:
  /// Leaves at most `width` states. Returns a lower bound on the plans that were dropped with no
  /// survivor to stand in for them; infinite if none was.
  double run(const StepContext &stepContext, size_t width, Layer &target);

  /// Pairs of states compared so far.
  uint64_t comparisons() const { return comparisonCount; }
  /// Some state has been dropped for want of room.
  bool hasTruncated() const { return truncated; }

private:
  struct Mapping;

  double regretUs(const State &a, const State &b, double mostUs);
  double mapStages(const State &a, const State &b, Mapping &mapping) const;
  void dropDominated();
  double truncate(size_t width);
  uint64_t classOf(const State &state) const;

  const StepContext *context = nullptr;
  Layer *layer = nullptr;
  uint64_t comparisonCount = 0;
  bool truncated = false;
};

} // namespace tac::search
