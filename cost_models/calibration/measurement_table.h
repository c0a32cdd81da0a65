#pragma once

#include "support/status.h"

#include <optional>
#include <vector>

namespace tac {

/// One row of a table of measured latencies.
struct Measurement {
  Place place;
  /// A path, as the table has it.
  std::string model;
  std::string device;
  double latencyUs = 0;
  /// Empty if the table has no such column.
  std::string family;
  /// The first and last op that were timed, as plans number them. Nothing for the whole model.
  std::optional<std::pair<size_t, size_t>> ops;
};

/// Reads CSV with the columns model, device and latency_ms or latency_us, and optionally family
/// and ops. Commas, semicolons or tabs separate; rows above the header, and blank ones, are
/// skipped.
absl::StatusOr<std::vector<Measurement>> parseMeasurementTable(llvm::StringRef contents,
                                                               llvm::StringRef fileName);

} // namespace tac
