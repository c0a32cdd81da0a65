#pragma once

#include "partitioner/search/problem.h"

namespace tac::search {

/// Tracks the use of the devices' limits while partitions are admitted one at a time.
class LimitTracker {
public:
  explicit LimitTracker(const Problem &problem);

  /// Counts the partition if its device has room for it, and it has enough ops.
  bool admit(const Graph &graph, const Partition &partition);

  /// Stops at the first partition that is not admitted.
  bool admitAll(const Graph &graph, const Schedule &schedule);

private:
  struct Use {
    uint32_t partitions = 0;
    uint64_t bytes = 0;
    std::vector<bool> holds;
  };

  const Problem &problem;
  std::vector<Use> uses;
};

bool hasLimits(const Problem &problem);

} // namespace tac::search
