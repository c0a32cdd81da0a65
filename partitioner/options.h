#pragma once

// Options as users write them, shared by the command line and the passes.

#include "partitioner/search/solver.h"

#include <tac/v1/job.pb.h>

namespace tac {

/// Sets a built-in profile's name, or reads a profile from a file. Never call this on a server.
absl::Status setProfile(v1::PartitionOptions &options, const std::string &nameOrPath);

/// Passes over blank names.
void addDevices(v1::PartitionOptions &options, llvm::ArrayRef<std::string> names);

/// What a job calls the model at `path`; "-" is standard input.
std::string modelNameFor(llvm::StringRef path);

/// "best", "delegate" or "first-fit", in any case.
absl::StatusOr<v1::Strategy> strategyNamed(llvm::StringRef name);

/// Checks the strategy and the effort.
absl::StatusOr<search::SolveOptions> solveOptionsFor(const v1::PartitionOptions &options);

} // namespace tac
