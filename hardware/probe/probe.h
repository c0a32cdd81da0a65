#pragma once

#include "hardware/probe/backend.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace tac::probe {

/// Median times of one device, in microseconds.
struct Report {
  struct Transfer {
    size_t bytes;
    double uploadUs;
    double downloadUs;
  };

  std::string deviceName;
  bool usedHalf = false;
  /// From submitting a trivial kernel to knowing that it has run.
  double launchUs = 0;
  /// These times do not include the launch.
  std::vector<std::pair<Task, double>> kernels;
  std::vector<Transfer> transfers;
};

/// Runs real kernels, in half precision where offered, and fails if one disagrees with the CPU.
/// `progress` gets a line after each measurement.
absl::StatusOr<Report> measure(const Device &device,
                               llvm::function_ref<void(const std::string &)> progress);

} // namespace tac::probe
