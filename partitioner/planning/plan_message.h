#pragma once

#include "partitioner/planning/model_plan.h"

namespace tac {

/// The plan as users and programs see it, with its baselines, rewrites and assumptions.
v1::Plan describePlan(const ModelPlan &plan);

} // namespace tac
