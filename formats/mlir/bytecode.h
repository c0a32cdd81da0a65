#pragma once

// Checks that MLIR's bytecode reader leaves out.

#include "support/status.h"

#include <mlir/IR/Operation.h>

namespace tac {

/// For bytecode that is yet to be read. Refuses regions that nest too deeply, counts that do not
/// fit in the file, since MLIR allocates by them first, and anything in an encoding that only
/// another tool knows, which MLIR would misread. Other damage is left for MLIR to report.
absl::Status checkBytecode(llvm::StringRef bytes, llvm::StringRef name);

/// Applies the rules that the text parser has for types and attributes. The bytecode reader does
/// not, so it accepts a negative dimension or a constant with too few bytes. Recurses, so call
/// `checkAttributeNesting` first.
absl::Status verifyAttributesAndTypes(mlir::Operation *root);

} // namespace tac
