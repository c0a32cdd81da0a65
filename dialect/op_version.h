#pragma once

#include <mlir/IR/Operation.h>

namespace tac {

/// The operator version that the op's file states. For an op written in MLIR, the version that
/// TensorFlow's converter gives to its types and attributes in the common cases.
int opVersion(mlir::Operation *op);

} // namespace tac
