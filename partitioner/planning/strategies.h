#pragma once

#include "partitioner/search/solver.h"

#include <tac/v1/job.pb.h>

namespace tac {

/// "best", "delegate" or "first-fit", in any letter case.
absl::StatusOr<v1::Strategy> strategyNamed(llvm::StringRef name);

/// Checks the strategy and the effort.
absl::StatusOr<search::SolveOptions> solveOptionsFor(const v1::PartitionOptions &options);

} // namespace tac
