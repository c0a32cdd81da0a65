#pragma once

// Which operator of the input file each op was. Ops are marked, because the steps between reading
// and placing may clone them.

#include <mlir/IR/BuiltinOps.h>
#include <tac/v1/explanation.pb.h>

namespace tac {

using Sources = llvm::DenseMap<mlir::Operation *, v1::Explanation::Source>;

/// Marks the ops of a module that has just been read.
void markSources(mlir::ModuleOp module);

/// Reads the marks, and removes them.
Sources takeSources(mlir::ModuleOp module);

} // namespace tac
