#pragma once

// Each step of a split model has an interpreter of its own, so ops that share state must be in one.

#include "partitioner/problem/sites.h"
#include "partitioner/search/problem.h"
#include "support/status.h"

namespace tac {

/// The ops of a graph in sets that stay together, each in running order.
using Units = std::vector<llvm::SmallVector<int, 1>>;

/// Ops that share a variable tensor form one unit, as do all that use resources, with everything
/// that must run between them. Every other op is a unit by itself.
Units unitsSharingState(const ModelFacts &facts, const Site &site, const search::Graph &graph);

/// Makes each unit one op.
void mergeUnits(search::Graph &graph, const Units &units);

/// Fails if entry points share a resource variable, which separate files cannot.
absl::Status checkEntriesShareNoState(const ModelFacts &facts);

} // namespace tac
