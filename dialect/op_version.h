#pragma once

#include <mlir/IR/Operation.h>

namespace tac {

/// The operator version that the op's file states. For an op written in MLIR, the version that
/// TensorFlow's converter gives to its types and attributes in the common cases.
int opVersion(mlir::Operation *op);

/// The lowest version that the op needs. A converter gives all ops of one type the highest version
/// that any of them needs. Where the op is not one of the common cases, this is `opVersion`.
int leastVersion(mlir::Operation *op);

} // namespace tac
