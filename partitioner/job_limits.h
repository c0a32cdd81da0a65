#pragma once

// What a server lets one job be. A job in the user's own process has no such limits.

#include <absl/status/status.h>

#include <cstdint>
#include <limits>

namespace mlir {
class Operation;
} // namespace mlir

namespace tac {

struct JobLimits {
  static constexpr uint64_t none = std::numeric_limits<uint64_t>::max();

  /// All operations of the module, with constants and functions; and again with each call counted
  /// as the ops of its callee.
  uint64_t ops = none;
  /// Regions within regions. A function's body is at depth 2.
  uint64_t nesting = none;
  /// One tensor with all its elements written out. A dynamic size counts as 1.
  uint64_t tensorBytes = none;

  bool operator==(const JobLimits &) const = default;
};

/// RESOURCE_EXHAUSTED, with the place, for the first limit that `module` is past.
absl::Status checkLimits(mlir::Operation *module, const JobLimits &limits);

} // namespace tac
