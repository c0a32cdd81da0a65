#pragma once

// The one entry point, free of any transport: the command line and the server both call it.

#include "partitioner/job_limits.h"
#include "support/files.h"

#include <tac/v1/job.pb.h>

#include <functional>

namespace tac {

/// Receives one output file: it calls the writer once, with the stream to fill.
using ArtifactSink = llvm::function_ref<absl::Status(const v1::Artifact &, ContentWriter)>;

/// Reads `model`, partitions it and hands the artifacts to `sink`. They are good only if the whole
/// job succeeds. Reads no file, and may run on many threads at once. `isCancelled` is first called
/// as soon as the model has been read, which is how a worker tells a hung parser from a long job.
absl::StatusOr<v1::JobSummary> runJob(const v1::Job &job, llvm::StringRef model, ArtifactSink sink,
                                      const std::function<bool()> &isCancelled = {},
                                      const JobLimits &limits = {});

/// The plan that partitioning stored in a model.
absl::StatusOr<v1::Plan> readStoredPlan(llvm::StringRef model, llvm::StringRef modelName);

} // namespace tac
