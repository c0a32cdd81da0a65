#pragma once

// Each step of a split model has an interpreter of its own, so ops that share state must be in one.

#include "partitioner/problem/graph_regions.h"
#include "partitioner/search/problem.h"
#include "support/status.h"

namespace tac {

/// The ops of a graph, in groups that must stay in one partition. Each is in running order.
using StateGroups = std::vector<llvm::SmallVector<int, 1>>;

/// Ops that share a variable tensor form one group, as do all that use resources, with everything
/// that must run between them. Every other op is a group by itself.
StateGroups groupBySharedState(const ModelFacts &facts, const GraphRegion &region,
                               const search::Graph &graph);

/// Replaces each group by one op, whose costs are the sums of its members'.
void mergeStateGroups(search::Graph &graph, const StateGroups &groups);

/// Fails if entry points share a resource variable, which separate files cannot.
absl::Status checkEntriesShareNoState(const ModelFacts &facts);

} // namespace tac
