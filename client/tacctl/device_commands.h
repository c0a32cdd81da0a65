#pragma once

// The commands that run models in the real runtime.

#include "client/tacctl/commands.h"

#include <tac/v1/measurements.pb.h>

namespace tac::cli {

struct RunFlags {
  /// The model to compare with. If empty, the input itself on the CPU.
  std::string original;
  bool onlyCheck = false;
};

struct TuneFlags {
  double budgetSeconds = 600;
  /// If empty, beside the model that is written.
  std::string save;
};

absl::Status runModel(const JobFlags &flags, const RunFlags &own, const Console &console = {});

absl::Status tune(const JobFlags &flags, const TuneFlags &own, const Console &console = {});

/// The first half of `tune`: the costs and faults of the flags' input.
absl::StatusOr<v1::Measurements> measureModel(const JobFlags &flags, const Console &console);

} // namespace tac::cli
