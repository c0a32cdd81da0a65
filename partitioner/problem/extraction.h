#pragma once

#include "cost_models/target.h"
#include "partitioner/problem/graph_regions.h"
#include "partitioner/search/problem.h"

namespace tac {

class RewriteFinder;

/// Predicts the costs of a model on `targets`, the host first. Graph i stands for `regions[i]`, and
/// its op j for that region's op j. With `rewrites`, a device that refuses an op may have the cost
/// of rewriting it.
search::Problem extractProblem(const ModelFacts &facts, llvm::ArrayRef<GraphRegion> regions,
                               llvm::ArrayRef<Target> targets, RewriteFinder *rewrites = nullptr);

/// The value that each tensor of a region's graph stands for.
std::vector<mlir::Value> tensorValuesOf(const ModelFacts &facts, const GraphRegion &region);

/// The kind of work that a region does; see `WorkKind`.
std::string subjectOf(const ModelFacts &facts, const GraphRegion &region);

} // namespace tac
