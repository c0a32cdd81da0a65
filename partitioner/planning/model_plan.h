#pragma once

// Step 2 of 3: solve the problem.

#include "partitioner/outlining/partition.h"
#include "partitioner/problem/model_problem.h"
#include "partitioner/rewrites/apply.h"
#include "partitioner/search/solver.h"

#include <tac/v1/plan.pb.h>

namespace tac {

/// A verified plan for a module, as indices into its problem, as ops, and as a message.
struct ModelPlan {
  const ModelProblem &problem;
  search::SolveOptions options;
  /// For `problem.constrained()`.
  search::Solution solution;
  /// One for each partition of each graph of `solution`, in that order.
  std::vector<Partition> partitions;
  OpIds ids;
  /// In the order of `partitions`.
  std::vector<ChosenRewrite> rewrites;
  v1::Plan message;
};

/// Takes the plan that `options` gives, or finds that of its strategy, and verifies it. Does not
/// change the module. `problem` must outlive the plan. The strategy "delegate" calls its
/// `allowWrongOps`.
absl::StatusOr<ModelPlan> findPlan(ModelProblem &problem, const v1::PartitionOptions &options,
                                   std::function<bool()> isCancelled = {});

} // namespace tac
