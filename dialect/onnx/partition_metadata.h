#pragma once

#include <llvm/ADT/StringRef.h>

namespace tac::onnx {

/// On a module that is split: a dictionary of strings, which each file gains as metadata.
constexpr llvm::StringLiteral partitionMetadataAttribute = "onnx.partition_metadata";

} // namespace tac::onnx
