#pragma once

#include "support/status.h"

#include <vector>

namespace tac::onnx {

/// Checks that the file is a protocol buffer, down to each message that the reader opens, and that
/// no tensor names a file outside the model's folder. Returns the files that tensors name, sorted.
absl::StatusOr<std::vector<llvm::StringRef>> verifyModel(llvm::StringRef bytes);

} // namespace tac::onnx
