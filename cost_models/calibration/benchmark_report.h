#pragma once

// The per-op profiles that LiteRT's benchmark_model writes, as CSV or as a binary proto.

#include "support/status.h"

#include <optional>
#include <vector>

namespace tac {

/// One row of the regular runs.
struct TimedNode {
  int subgraph = 0;
  std::string type;
  /// The names of its output tensors, between brackets.
  std::string outputs;
  /// Its operator's index in the subgraph. Old reports have none.
  std::optional<size_t> index;
  /// One kernel of a delegate, which stands for no one operator.
  bool isDelegateKernel = false;
  double usPerCall = 0;
  double calls = 1;
};

bool isBenchmarkReport(llvm::StringRef contents);

absl::StatusOr<std::vector<TimedNode>> parseBenchmarkReport(llvm::StringRef contents,
                                                            llvm::StringRef fileName);

} // namespace tac
