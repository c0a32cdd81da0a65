#pragma once

// Outlined functions with the same `tac.interface_name` are alternatives: each does the same work
// on another device. `targets` has the host first throughout.

#include "cost_models/target.h"
#include "support/status.h"

namespace tac {

/// The target that an op or function names in `tac.device`. Null if it names none.
absl::StatusOr<const Target *> targetOf(mlir::Operation *op, llvm::ArrayRef<Target> targets);

/// Applies a device's rewrites to the ops of a function wherever they fit.
void rewriteFunction(mlir::func::FuncOp function, const v1::Device &device);

/// Copies each outlined function for every other target that takes all of it after its rewrites.
void addAlternatives(mlir::ModuleOp module, llvm::ArrayRef<Target> targets);

/// Gives each alternative that no call uses the `tac.cost` that a plan would give it: its compute,
/// its launch, and the transfers at the call of its partition.
absl::Status setAlternativeCosts(mlir::ModuleOp module, llvm::ArrayRef<Target> targets);

/// Gives each function that has a device the plain sum of its ops' costs there, which is what
/// `tac.cost` means to TAC's passes.
absl::Status setComputeCosts(mlir::ModuleOp module, llvm::ArrayRef<Target> targets);

/// Points each call at the alternative that the search chooses, by the functions' `tac.cost` and
/// the transfers between them.
absl::Status pickAlternatives(mlir::ModuleOp module, llvm::ArrayRef<Target> targets);

} // namespace tac
