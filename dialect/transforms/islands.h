#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// In each `tf_executor.graph`, merges the islands that always run together, so that their ops form
/// one block that can be placed. Ops that a control edge joined are marked `tac.ordered`. Without
/// TensorFlow 1's Switch and Merge, a graph is usually left with one island.
void mergeIslands(mlir::ModuleOp module);

/// If the function is only a graph of one island, makes the island's ops its body.
void unwrapGraph(mlir::Operation *function);

} // namespace tac
