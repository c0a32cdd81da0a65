#pragma once

// The optimizer's part in a job.

#include "partitioner/job_outputs.h"

namespace tac {

/// Optimizes the module, and puts what was done in the summary.
absl::Status optimizeForJob(const v1::Job &job, mlir::ModuleOp module,
                            const std::function<bool()> &isCancelled, JobOutputs &outputs);

/// Puts what the optimizer would do in the summary, unless the model is too large for that.
absl::Status previewForJob(const v1::Job &job, const ModelProblem &problem,
                           const std::function<bool()> &isCancelled, JobOutputs &outputs);

/// The baseline "stock" stands for what a user gets without this tool, so it is that of the model
/// as it came.
void useOriginalStock(const v1::Optimization &optimization, v1::Plan &plan);

/// Warns of each sum that is likely to overflow on the device that the plan gives it.
void warnOfLargeSums(const v1::Job &job, const ModelPlan &plan, JobOutputs &outputs);

} // namespace tac
