#pragma once

#include "cost_models/error_range.h"
#include "partitioner/planning/model_plan.h"

namespace tac {

/// Adds the range of the plan's latency, and the times of each signature.
void addPredictions(const ModelPlan &plan, v1::Plan &message);

/// How far one device's costs may be off on a model, whichever of its ops a plan gives it.
struct DeviceError {
  /// The end of the range, over the prediction.
  double factor = 1;
  /// Most of the time is that of work on which the profile records no errors.
  bool isAssumed = false;
};

/// One for each of the problem's targets.
std::vector<DeviceError> deviceErrorsOf(const ModelProblem &problem);

} // namespace tac
