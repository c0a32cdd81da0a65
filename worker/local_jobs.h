#pragma once

#include "partitioner/job.h"
#include "worker/worker_pool.h"

namespace tac {

/// A model's bytes, and the path that they were mapped from. "-" is standard input.
struct ModelFile {
  llvm::StringRef bytes;
  std::string path;
};

/// Runs jobs on this machine, in a worker process if the model could crash or hang this one. The
/// result is the same either way. Many threads may use it.
struct LocalJobs {
  /// As `runJob`.
  absl::StatusOr<v1::JobSummary> run(const v1::Job &job, const ModelFile &model, ArtifactSink sink,
                                     const std::function<bool()> &isCancelled = {}) const;

  /// As `readStoredPlan`.
  absl::StatusOr<v1::Plan> readStoredPlan(const ModelFile &model) const;

  /// For a caller that must read the model itself. If `run` would use a worker, one reads it first.
  absl::Status checkSafeToRead(const ModelFile &model) const;

  /// If null, all jobs run in this process.
  WorkerPool *workers = nullptr;
  /// Uses a worker for models of any format, so that the process outlives even a lack of memory.
  bool isolatesEveryModel = false;

private:
  bool isolates(const ModelFile &model) const;
};

} // namespace tac
