#pragma once

// MediaPipe's pooling and unpooling ops pass indices in a float tensor. XNNPACK stores the bits of
// integers there, and the GPU stores their values, so neither can read what the other wrote.

#include "partitioner/planning/model_plan.h"

namespace tac {

/// A warning if an unpooling op reads indices that were written on another device.
std::optional<std::string> warningOfPoolingIndices(const ModelPlan &plan);

} // namespace tac
