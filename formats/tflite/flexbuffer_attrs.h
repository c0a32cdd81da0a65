#pragma once

// A composite's attributes, which a file holds as a FlexBuffers map.

#include "support/status.h"

#include <mlir/IR/BuiltinAttributes.h>

namespace tac::tflite {

/// Leaves out what has no builtin attribute. Empty if the bytes are not a valid map.
mlir::DictionaryAttr decodeFlexbuffer(llvm::StringRef bytes, mlir::MLIRContext *context);

absl::StatusOr<std::string> encodeFlexbuffer(mlir::DictionaryAttr attributes);

} // namespace tac::tflite
