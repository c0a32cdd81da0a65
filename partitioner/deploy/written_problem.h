#pragma once

#include "partitioner/apply/partitioned_module.h"
#include "partitioner/search/baselines.h"

namespace tac {

/// A partitioned module as a runtime meets it: the rewrites are made, and there are none to choose.
struct WrittenProblem {
  /// `partitioned` must not be outlined yet.
  explicit WrittenProblem(const PartitionedModule &partitioned);

  std::vector<GraphRegion> regions;
  search::Problem problem;
  /// The plan's partitions, as indices into `problem`.
  search::Schedules schedules;
};

} // namespace tac
