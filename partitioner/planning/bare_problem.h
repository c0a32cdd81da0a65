#pragma once

#include "support/status.h"

#include <tac/v1/job.pb.h>
#include <tac/v1/problem.pb.h>

namespace tac {

/// Solves a problem that comes without a model, and verifies the plan.
absl::StatusOr<v1::Plan> solveProblem(const v1::Problem &message,
                                      const v1::PartitionOptions &options);

} // namespace tac
