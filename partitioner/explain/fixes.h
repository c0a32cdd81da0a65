#pragma once

#include "partitioner/planning/model_plan.h"

#include <tac/v1/explanation.pb.h>

namespace tac {

/// Tries letting a device run ops that it refuses, dropping each constraint, and the search in
/// place of another strategy. Returns the changes that gain most, the best first.
absl::StatusOr<std::vector<v1::Explanation::Fix>> findFixes(const ModelPlan &modelPlan);

} // namespace tac
