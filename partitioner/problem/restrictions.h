#pragma once

#include "partitioner/problem/extraction.h"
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

/// An op of a site.
struct OpAddress {
  size_t graph;
  size_t op;
};

/// The ops that a rule selects, whatever its device. Selecting none is an error.
absl::StatusOr<std::vector<OpAddress>> selectOps(const v1::Constraints::OpRule &rule,
                                                 llvm::ArrayRef<Site> sites);

/// `didYouMean`, among the types and names of the sites' ops.
std::string suggestionFor(llvm::StringRef typed, llvm::ArrayRef<Site> sites);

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
