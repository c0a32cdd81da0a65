#pragma once

// Options as users write them, shared by the command line and the passes.

#include "partitioner/planning/strategies.h"

#include <tac/v1/job.pb.h>

namespace tac {

/// Sets a built-in profile's name, or reads a profile from a file. Never call this on a server.
absl::Status setProfile(v1::PartitionOptions &options, const std::string &nameOrPath);

/// Passes over blank names.
void addDevices(v1::PartitionOptions &options, llvm::ArrayRef<std::string> names);

/// What a job calls the model at `path`; "-" is standard input.
std::string modelNameFor(llvm::StringRef path);

} // namespace tac
