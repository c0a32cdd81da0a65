#pragma once

#include "formats/common/model_format.h"

namespace tac {

llvm::ArrayRef<const ModelFormat *> allFormats();

/// For a bundle, the format of its models. MLIR text if `id` is not that of a format.
const ModelFormat &formatWithId(v1::ModelFormat id);

/// Ignores letter case. Null if there is none.
const ModelFormat *formatNamed(llvm::StringRef name);

/// By the start of a file. MLIR text has no signature, so it is what remains.
const ModelFormat &detectFormat(llvm::StringRef bytes);

/// The format of signatures and composites.
const ModelFormat &deploymentFormat();

/// The format in which a runtime loads this module, whole or split.
const ModelFormat &deploymentFormatOf(mlir::ModuleOp module);

/// ".mlir, .mlirbc, .tflite or .onnx", for a message.
std::string listOfExtensions();

// These ask every format; see the members of `ModelFormat`.

std::optional<llvm::StringRef> storedMetadata(mlir::ModuleOp module, llvm::StringRef name);
void removeStoredMetadata(mlir::ModuleOp module, llvm::StringRef name);
void recordNumbering(mlir::ModuleOp module);
std::vector<std::string> dropStaleMetadata(mlir::ModuleOp module);
std::vector<std::string> dropWholeModelMetadata(mlir::ModuleOp module);
std::vector<std::string> readWarnings(mlir::ModuleOp module);
std::vector<std::string> partitionWarnings(mlir::ModuleOp module);
std::vector<std::string> externalFiles(mlir::ModuleOp module);
std::vector<SourceOperator> sourceOperators(mlir::ModuleOp module);

} // namespace tac
