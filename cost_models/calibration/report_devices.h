#pragma once

#include "cost_models/calibration/benchmark_report.h"

#include <tac/v1/profile.pb.h>

namespace tac {

/// The time that delegates spent on one device in one run of the primary graph.
struct DelegatedTime {
  /// An index into the profile's devices.
  int device = 0;
  double microseconds = 0;
  /// The time is that of whole delegate nodes, so launches and transfers are part of it.
  bool includesTransfers = false;
  /// How many separate partitions the rows show.
  size_t partitions = 0;
};

/// Sums a report's delegate rows by device. `rows` are in running order, and those of operators
/// only separate partitions. `accelerator` is the user's `--device`, and may be empty. It never
/// applies to a delegate of the CPU, and is needed where a row does not show its device.
absl::StatusOr<std::vector<DelegatedTime>> delegatedTimes(llvm::ArrayRef<TimedNode> rows,
                                                          const v1::Profile &profile,
                                                          llvm::StringRef accelerator);

} // namespace tac
