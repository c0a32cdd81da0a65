#pragma once

// Whether stock delegates follow a plan.

#include "partitioner/problem/model_problem.h"
#include "partitioner/search/baselines.h"

namespace tac {

/// As `search::closestDelegate` takes them.
std::vector<std::optional<uint32_t>> partitionCapsOf(llvm::ArrayRef<Target> targets);

/// Renumbers the ops of `problem.constrained()` as those of `problem.unconstrained()`.
search::Schedules unconstrainedSchedules(const ModelProblem &problem, search::Schedules schedules);

/// Whether one stock delegate gives exactly these partitions, once their rewrites are made.
bool stockFollows(const search::Problem &problem, const search::Schedules &schedules,
                  llvm::ArrayRef<std::optional<uint32_t>> partitionCaps);

/// Likewise, for schedules of `problem.constrained()`. A delegate knows nothing of constraints.
bool stockFollows(const ModelProblem &problem, const search::Schedules &schedules);

} // namespace tac
