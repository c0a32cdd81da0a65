#pragma once

#include "client/tacctl/runner.h"

namespace tac::cli {

struct JobResult {
  absl::StatusOr<v1::Explanation> explanation() const;

  v1::JobSummary summary;
  /// Empty unless the job or one of the outputs asked for it.
  std::string explanationJson;
  bool usedStandardOutput = false;
};

/// Empty unless it is asked for.
std::string runtimeMetadataPath(const OutputFlags &flags);

/// Runs `job` on the flags' input, and writes their outputs. None appears before all are whole, and
/// none replaces an input.
absl::StatusOr<JobResult> runOnFiles(const Runner &runner, const JobFlags &flags, v1::Job job);

} // namespace tac::cli
