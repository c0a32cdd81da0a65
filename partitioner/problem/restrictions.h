#pragma once

#include "partitioner/problem/extraction.h"
#include "partitioner/problem/op_selection.h"
#include "partitioner/search/solver.h"

#include <tac/v1/constraints.pb.h>

namespace tac {

/// One constraint, as a change to a problem that can be made or left out.
struct Restriction {
  /// As the user would recognize it, such as "at most 1 partition on GPU".
  std::string description;
  std::function<void(search::Problem &)> apply;
};

/// A model as constraints see it.
struct ConstrainedModel {
  const ModelFacts &facts;
  llvm::ArrayRef<Site> sites;
  const v1::Profile &profile;
  llvm::ArrayRef<Target> targets;
  /// From `extractProblem`.
  const search::Problem &problem;
};

/// Fails on an unknown device or graph, a rule that selects nothing, or a pin to a device that
/// refuses the op.
absl::StatusOr<std::vector<Restriction>> restrictionsFor(const v1::Constraints &constraints,
                                                         const ConstrainedModel &model);

/// The limits of a problem's devices, which this takes out of it.
std::vector<Restriction> takeLimits(search::Problem &problem);

/// The error for restrictions that cannot all hold. It names some that conflict, of which none
/// can be spared.
absl::Status conflictAmong(const search::Problem &problem, std::vector<Restriction> restrictions,
                           const search::SolveOptions &options);

} // namespace tac
