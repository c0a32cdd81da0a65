#pragma once

#include "client/tacctl/commands.h"

namespace tac::cli {

/// One set of flags for each model. Its outputs keep its path below the inputs' common folder.
absl::StatusOr<std::vector<JobFlags>> jobsFor(const JobFlags &flags, const BatchFlags &own);

} // namespace tac::cli
