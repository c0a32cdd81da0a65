#pragma once

#include "partitioner/optimize/workspace.h"

namespace tac::optimizer {

/// Moves each op of the block that is used before it is computed to just before its first use.
void restoreOrder(mlir::Block &block);

/// A stock delegate starts a partition with a graph's first op, and ends it where an op waits for
/// the host. This moves the host's ops to the front if they need no op of `device`, and returns
/// whether any moved.
bool moveHostOpsFirst(Workspace &workspace, int device);

/// What that moves in one function, with its constants.
std::vector<mlir::Operation *> opsToMoveFirst(mlir::func::FuncOp function, const ModelFacts &facts,
                                              const Target &target);

} // namespace tac::optimizer
