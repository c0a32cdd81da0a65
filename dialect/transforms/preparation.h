#pragma once

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// Removes boundaries that would force a cut between partitions: merges the islands of TensorFlow's
/// graphs, and inlines calls to private functions. A call stays if it is recursive, asks to stay,
/// or would make the module too large, or if `keptFunctions` names its callee.
absl::Status prepareForPlacement(mlir::ModuleOp module,
                                 llvm::ArrayRef<llvm::StringRef> keptFunctions = {});

} // namespace tac
