#pragma once

#include "partitioner/job_limits.h"
#include "worker/scratch_file.h"

#include <tac/v1/job.pb.h>

#include <functional>

namespace tac {

/// What a worker does with a model.
enum class Task : std::uint8_t {
  RunJob,
  /// The result is a summary that holds the plan stored in the model.
  ReadStoredPlan,
};

/// Does the task in this process, and appends its records to `output`. `isCancelled` is first
/// called once the model has been read, and then whenever the job searches or writes.
absl::Status runTask(Task task, const v1::Job &job, llvm::StringRef model, const JobLimits &limits,
                     const ScratchFile &output, const std::function<bool()> &isCancelled);

/// Whether damage in this model could crash, hang or corrupt the process that reads it.
bool needsIsolation(llvm::StringRef model);

} // namespace tac
