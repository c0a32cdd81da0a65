#pragma once

// Some metadata is true only of the model as it was read: TFLite Micro's offline memory plan, for
// one, lets tensors share memory according to the order of the operators.

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace tac::tflite {

/// If a module that has just been read has metadata that refers to operators or tensors by their
/// positions, stores a hash of those positions in it. The hash travels with the module through MLIR
/// files and passes.
void recordNumbering(mlir::ModuleOp module);

/// Removes such metadata if the positions have changed. Returns a warning for each entry.
std::vector<std::string> dropStaleMetadata(mlir::ModuleOp module);

/// For a module that is written with other subgraphs than it has: also removes the metadata that
/// describes the model's inputs and outputs.
std::vector<std::string> dropWholeModelMetadata(mlir::ModuleOp module);

} // namespace tac::tflite
