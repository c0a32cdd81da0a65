#pragma once

#include "client/tacctl/commands.h"
#include "support/status.h"

#include <tac/v1/constraints.pb.h>
#include <tac/v1/plan.pb.h>

namespace tac::cli {

/// Conditions on a plan that decide the exit status. Unlike constraints, they do not change it.
struct Gates {
  static absl::StatusOr<Gates> parse(const GateFlags &flags);

  /// A sentence for each gate that the plan fails.
  std::vector<std::string> failures(const v1::Plan &plan) const;
  absl::Status check(const v1::Plan &plan) const { return statusOf(failures(plan)); }

  /// `gateFailed`, unless there are none.
  static absl::Status statusOf(const std::vector<std::string> &failures);

  std::optional<double> mostUs;
  std::optional<uint32_t> mostPartitions;
  std::optional<double> leastOffloaded;
  std::vector<v1::Constraints::DeviceLimits> mostMemory;
};

} // namespace tac::cli
