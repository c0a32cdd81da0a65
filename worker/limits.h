#pragma once

#include "partitioner/job_limits.h"

#include <chrono>

namespace tac {

using Seconds = std::chrono::duration<double>;

/// What a worker process may use. The defaults suit a user's own jobs, and a server sets all.
struct WorkerLimits {
  JobLimits job;
  uint64_t resultBytes = JobLimits::none;
  uint64_t memoryBytes = JobLimits::none;
  Seconds jobTime = Seconds::max();
  /// Whether the worker calls `denySystemAccess`.
  bool isSandboxed = false;
};

} // namespace tac
