#pragma once

#include "partitioner/search/move_context.h"

namespace tac::search {

/// Goes through a schedule a few partitions at a time, puts their ops in another order, and cuts
/// that into partitions afresh. This is what opens, merges and removes partitions, and changes
/// their devices. A change is kept if it adds no more than a random share of `temperatureUs`.
void recutPartitions(const MoveContext &context, const WeightedGraph &graph, double temperatureUs,
                     Schedule &schedule);

/// The same for all partitions at once, which can trade a limit between distant ops.
void recutWhole(const MoveContext &context, const WeightedGraph &graph, Schedule &schedule);

} // namespace tac::search
