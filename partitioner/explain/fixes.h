#pragma once

#include "partitioner/planning/model_plan.h"

#include <tac/v1/explanation.pb.h>

namespace tac {

/// Tries letting a device run ops that it refuses, dropping each constraint, and the search in
/// place of another strategy. Returns the changes that gain most, the best first.
absl::StatusOr<std::vector<v1::Explanation::Fix>> findFixes(const ModelPlan &modelPlan);

/// Says of each fix's op types whether the optimizer deals with them. The explanation has a preview
/// if the optimizer would change anything.
void addRemedies(v1::Explanation &explanation);

} // namespace tac
