#pragma once

#include "cost_models/calibration/benchmark_report.h"
#include "partitioner/calibration/measured_model.h"

namespace tac {

/// Ties the rows of a benchmark_model report to the model's ops. Each operator's row is one
/// observation of the host. The rows of delegates make one observation for each device, of all the
/// ops that it ran. `accelerator` is the user's `--device`, and may be empty.
absl::StatusOr<std::vector<Observation>> observeReport(const MeasuredModel &model,
                                                       std::vector<TimedNode> rows,
                                                       const v1::Profile &profile,
                                                       llvm::StringRef accelerator);

} // namespace tac
