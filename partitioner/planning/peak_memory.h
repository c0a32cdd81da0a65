#pragma once

#include "partitioner/planning/model_plan.h"

namespace tac {

/// Adds the peak memory of each device, and where the state is. A device holds the weights of all
/// its ops for good, and an activation from its first use there to its last. Graphs share that
/// space, as one runs at a time.
void addPeakMemory(const ModelPlan &plan, v1::Plan &message);

} // namespace tac
