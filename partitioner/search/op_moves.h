#pragma once

#include "partitioner/search/move_context.h"

namespace tac::search {

/// Moves ops, and clusters of them, between the partitions of a schedule and the host. Any ops in
/// their way are pushed along. Each stretch of the schedule is annealed from `temperatureUs` down,
/// and left at the best point that it passed, so the result is never worse.
void moveOps(const MoveContext &context, const WeightedGraph &graph, double temperatureUs,
             Schedule &schedule);

} // namespace tac::search
