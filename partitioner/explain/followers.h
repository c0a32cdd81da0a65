#pragma once

#include "dialect/op_view.h"

namespace tac {

/// Visits the ops that run wherever this one does, and so are not placed: those that its constants
/// are computed from, literals included, and those of a composite's body. Skips the ops in
/// `seen`, and adds the others to it.
void forEachFollower(const OpView &view, llvm::DenseSet<mlir::Operation *> &seen,
                     llvm::function_ref<void(mlir::Operation *)> visit);

} // namespace tac
