#pragma once

#include "worker/limits.h"

namespace tac {

/// The sanitizers reserve terabytes, and need files and a standard error to report.
constexpr bool isSanitized = __has_feature(address_sanitizer);

/// From now on this process can compute and use the files it has or is sent. It cannot open a path,
/// make a socket, start a program or signal another process.
absl::Status denySystemAccess();

/// Bounds this process's heap, and the files that it writes.
absl::Status limitResources(const WorkerLimits &limits);

} // namespace tac
