#pragma once

#include <llvm/ADT/StringRef.h>
#include <tac/v1/plan.pb.h>

#include <optional>

namespace tac::report {

/// "CPU" for a plan too old to say.
std::string hostOf(const v1::Plan &plan);

/// Over all graphs, each counted once.
struct PlanTotals {
  explicit PlanTotals(const v1::Plan &plan);

  /// Of the ops; 0 if there are none.
  double offloadedShare() const {
    return ops == 0 ? 0 : static_cast<double>(offloadedOps) / static_cast<double>(ops);
  }

  size_t ops = 0;
  size_t offloadedOps = 0;
  /// Off the host: each is one launch.
  size_t partitions = 0;
  /// The accelerators that have ops, in order of first use.
  std::vector<std::string> devices;
};

/// Nothing if the strategy cannot meet the constraints.
std::optional<double> baselineUs(const v1::Plan &plan, llvm::StringRef strategy);

} // namespace tac::report
