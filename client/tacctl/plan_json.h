#pragma once

#include "support/status.h"

#include <tac/v1/plan.pb.h>

namespace tac::cli {

/// Reads the JSON of a plan, or of an explanation or a job's summary, which hold one.
absl::StatusOr<v1::Plan> planInJson(llvm::StringRef json, const std::string &path);

} // namespace tac::cli
