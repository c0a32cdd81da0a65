#pragma once

#include "support/status.h"

#include <mlir/IR/Operation.h>

namespace tac {

/// A module stores an attribute or type once, but its text repeats it at each use. Refuses a module
/// whose text would be far larger than the module itself.
absl::Status checkTextSize(mlir::Operation *root);

} // namespace tac
