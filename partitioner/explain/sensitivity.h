#pragma once

#include "partitioner/planning/model_plan.h"

#include <tac/v1/explanation.pb.h>

namespace tac {

/// Solves again with each device slower than predicted and the others faster, and the reverse.
absl::StatusOr<v1::Explanation::Sensitivity> sensitivityOf(const ModelPlan &modelPlan);

} // namespace tac
