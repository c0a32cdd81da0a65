#pragma once

// TAC's filters. They mark ops with `tac.skip_target_annotation`, which keeps an op on the host.

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>
#include <tac/v1/filters.pb.h>

namespace tac {

using TacFilters = google::protobuf::RepeatedPtrField<v1::TacFilter>;

struct FilterResult {
  const v1::TacFilter *filter;
  /// Functions for a function filter, else ops; in the module's order.
  std::vector<mlir::Operation *> selected;
};

/// Returns the filters in the order in which they apply. On an error the module is as it was.
absl::StatusOr<std::vector<FilterResult>> markFiltered(mlir::ModuleOp module,
                                                       const TacFilters &filters);

const std::string &patternOf(const v1::TacFilter &filter);

/// Reads a file as a binary proto if its name ends in .pb, .binpb or .bin, as JSON if in .json, and
/// else as a text proto.
absl::StatusOr<v1::TacFilters> readFilters(const std::string &path);

} // namespace tac
