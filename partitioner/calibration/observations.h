#pragma once

#include "partitioner/calibration/measured_model.h"

#include <tac/v1/measurements.pb.h>

namespace tac {

/// A file of measurements: a table, one of benchmark_model's reports, a profile of ONNX Runtime, or
/// what `tune` saved.
struct MeasurementFile {
  std::string path;
  /// For a report: the model that ran, and the device of its accelerator's delegate, if given.
  std::string model;
  std::string device;
  /// If set, this takes the place of the file's contents.
  std::optional<v1::Measurements> measured;
};

/// Reads the files and the models that they name, and ties each time to the work that it covers.
/// A model timed on an accelerator is taken to have run as its stock delegate would place it.
/// All models must be for one runtime.
absl::StatusOr<std::vector<Observation>> readObservations(const v1::Profile &profile,
                                                          llvm::ArrayRef<MeasurementFile> files,
                                                          const GivenShapes &shapes = {},
                                                          const ModelCheck &check = {});

} // namespace tac
