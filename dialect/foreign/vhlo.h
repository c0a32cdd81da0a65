#pragma once

// VHLO, the versioned dialect of StableHLO, has its own ops for functions and calls.

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac::foreign {

/// Makes VHLO's functions and their calls those of `func`, and notes in the module that it did.
absl::Status raiseVhloFunctions(mlir::ModuleOp module);

/// A copy with VHLO's functions again, to be written. Null if the module never had any.
mlir::OwningOpRef<mlir::ModuleOp> withVhloFunctions(mlir::ModuleOp module);

} // namespace tac::foreign
