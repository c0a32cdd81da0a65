#pragma once

#include "partitioner/placement.h"

#include <tac/v1/explanation.pb.h>

namespace tac {

/// Solves again with each device slower than its prices say and the others faster, and the reverse.
absl::StatusOr<v1::Explanation::Sensitivity> sensitivityOf(const Placement &placement);

} // namespace tac
