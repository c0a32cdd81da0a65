#pragma once

// Outlined functions with the same `tac.interface_name` are alternatives: each does the same work
// on another device. `targets` has the host first throughout.

#include "partitioner/problem/target.h"
#include "support/status.h"

namespace tac {

/// The target that an op or function names in `tac.device`. Null if it names none.
absl::StatusOr<const Target *> targetOf(mlir::Operation *op, llvm::ArrayRef<Target> targets);

/// Applies a device's rewrites to the ops of a function wherever they fit.
void rewriteFunction(mlir::func::FuncOp function, const v1::Device &device);

/// Copies each outlined function for every other target that takes all of it after its rewrites.
void addAlternatives(mlir::ModuleOp module, llvm::ArrayRef<Target> targets);

/// Gives each function that has a device the sum of its ops' costs there, as `tac.cost`.
absl::Status priceFunctions(mlir::ModuleOp module, llvm::ArrayRef<Target> targets);

/// Points each call at the alternative that the search chooses, by the functions' `tac.cost` and
/// the transfers between them.
absl::Status pickAlternatives(mlir::ModuleOp module, llvm::ArrayRef<Target> targets);

} // namespace tac
