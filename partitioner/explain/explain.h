#pragma once

#include "partitioner/explain/sources.h"
#include "partitioner/planning/model_plan.h"

#include <tac/v1/explanation.pb.h>

namespace tac {

/// Explains a plan whose module has not changed since it was found. Equal arguments give equal
/// results: what it spends on solving again is bounded by work, in proportion to the effort.
absl::StatusOr<v1::Explanation> explain(const ModelPlan &modelPlan, const Sources &sources,
                                        const v1::Job &job);

} // namespace tac
