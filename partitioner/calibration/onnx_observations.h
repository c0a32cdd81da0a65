#pragma once

#include "cost_models/calibration/onnx_profile.h"
#include "partitioner/calibration/measured_model.h"

namespace tac {

/// Ties a profile of ONNX Runtime to the model's ops. Each node on the CPU that can be traced to an
/// op is one observation, and the other nodes there are one together. An accelerator's nodes only
/// queue their work, so it is observed by the rest of the run's time. `accelerator` is the user's
/// `--device`, and may be empty.
absl::StatusOr<std::vector<Observation>> observeOnnxProfile(const MeasuredModel &model,
                                                            const OnnxProfile &timed,
                                                            llvm::StringRef accelerator);

} // namespace tac
