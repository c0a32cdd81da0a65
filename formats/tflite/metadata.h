#pragma once

// A model's named metadata. TensorFlow keeps it in the dictionary `tfl.metadata`; the `metadata`
// list of `tfl.model` adds what a dictionary loses: the order, and repeated or empty names.

#include <mlir/IR/BuiltinOps.h>

#include <vector>

namespace tac::tflite {

/// Describes the inputs and outputs of the whole model.
constexpr llvm::StringLiteral modelDescriptionKey = "TFLITE_METADATA";

struct MetadataEntry {
  llvm::StringRef name;
  llvm::StringRef data;
};

std::vector<MetadataEntry> metadataOf(mlir::ModuleOp module);

/// The first entry with this name.
std::optional<llvm::StringRef> metadataNamed(mlir::ModuleOp module, llvm::StringRef name);

/// Replaces all metadata. The strings are copied.
void setMetadata(mlir::ModuleOp module, llvm::ArrayRef<MetadataEntry> entries);

void removeMetadata(mlir::ModuleOp module, llvm::StringRef name);

} // namespace tac::tflite
