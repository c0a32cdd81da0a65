#pragma once

// The JSON trace that ONNX Runtime writes with SessionOptions.enable_profiling.

#include "support/status.h"

#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace tac {

/// A node of the graph that ran, which is the model's after the runtime's fusions.
struct ProfiledNode {
  std::string name;
  /// Such as "Conv".
  std::string type;
  std::string provider;
  /// Without operands that are left out, or that the kernel packed when it was made.
  std::vector<llvm::SmallVector<int64_t, 4>> inputShapes;
  std::vector<llvm::SmallVector<int64_t, 4>> outputShapes;
  /// The median time of one call, and how many calls a run makes.
  double usPerCall = 0;
  double calls = 0;
};

struct OnnxProfile {
  /// In running order.
  std::vector<ProfiledNode> nodes;
  /// The median time of a whole run.
  double runUs = 0;
};

bool isOnnxProfile(llvm::StringRef contents);

/// Leaves out the first of several runs, which compiles kernels and allocates memory. `contents`
/// must pass `isOnnxProfile`.
absl::StatusOr<OnnxProfile> parseOnnxProfile(llvm::StringRef contents);

} // namespace tac
