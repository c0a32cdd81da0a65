#pragma once

// The structure of TensorFlow's graphs and islands.

#include <mlir/IR/Operation.h>

namespace tac::foreign {

/// `!tf_executor.control` or `!tf_executor.token`.
mlir::Type executorType(mlir::MLIRContext *context, llvm::StringRef name);

/// The value is a `!tf_executor.control`.
bool isControl(mlir::Value value);

/// Null unless `op` is a graph, or an island, whose results fit its one block.
mlir::Block *graphBody(mlir::Operation *op);
mlir::Block *islandBody(mlir::Operation *op);

} // namespace tac::foreign
