#pragma once

#include "cost_models/calibration/fit.h"
#include "support/status.h"

namespace tac {

/// A file of measurements: a table, or one of benchmark_model's reports.
struct MeasurementFile {
  std::string path;
  /// For a report: the model that ran, and the device of its accelerator's delegate, if given.
  std::string model;
  std::string device;
};

/// Gets the bytes and the path of a model before it is parsed, and may refuse it.
using ModelCheck = std::function<absl::Status(llvm::StringRef, const std::string &)>;

/// Reads the files and the models that they name, and ties each time to the work that it covers.
/// A model timed on an accelerator is taken to have run as its stock delegate would place it.
absl::StatusOr<std::vector<Observation>> readObservations(const v1::Profile &profile,
                                                          llvm::ArrayRef<MeasurementFile> files,
                                                          const ModelCheck &check = {});

} // namespace tac
