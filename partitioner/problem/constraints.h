#pragma once

#include "partitioner/problem/extraction.h"
#include "partitioner/problem/op_selection.h"
#include "partitioner/search/solver.h"

#include <tac/v1/constraints.pb.h>

namespace tac {

/// One constraint, as an edit to a problem, so that the problem can be solved with it and without.
struct Constraint {
  /// As the user would recognize it, such as "at most 1 partition on GPU".
  std::string description;
  std::function<void(search::Problem &)> apply;
  /// For a pin or a ban, the only ops that it changes.
  std::vector<OpAddress> ops;
};

/// A model as constraints see it.
struct ConstrainedModel {
  const ModelFacts &facts;
  llvm::ArrayRef<GraphRegion> regions;
  const v1::Profile &profile;
  llvm::ArrayRef<Target> targets;
  /// From `extractProblem`.
  const search::Problem &problem;
};

/// Fails on an unknown device or graph, a rule that selects nothing, or a pin to a device that
/// refuses the op.
absl::StatusOr<std::vector<Constraint>> readConstraints(const v1::Constraints &given,
                                                        const ConstrainedModel &model);

/// A sentence on why a target cannot run an op of a region.
std::string describeRefusal(const ModelFacts &facts, const GraphRegion &region, size_t op,
                            const Target &target);

/// Removes the devices' limits from a problem, and returns them as constraints.
std::vector<Constraint> takeLimits(search::Problem &problem);

/// The error for constraints that cannot all hold. It names a minimal conflicting subset.
absl::Status conflictAmong(const search::Problem &problem, std::vector<Constraint> constraints,
                           const search::SolveOptions &options);

} // namespace tac
