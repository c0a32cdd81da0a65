#pragma once

// MLIR reads, verifies, prints and frees by recursion, and has no limit of its own on the depth.

#include "support/status.h"

#include <mlir/IR/Operation.h>

namespace tac {

/// The limit on the depth of brackets in text, and of regions in bytecode.
constexpr int deepestNesting = 500;

/// For text that is yet to be parsed. It also bounds affine maps, and the number of a result.
absl::Status checkNesting(llvm::StringRef source, llvm::StringRef name);

/// For IR that is read but not yet verified. By aliases in text, or indices in bytecode, a flat
/// file can hold an attribute, type or location of any depth, or one that doubles at each level.
absl::Status checkAttributeNesting(mlir::Operation *root);

} // namespace tac
