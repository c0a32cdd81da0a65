#pragma once

#include "support/status.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

#include <functional>

namespace tac::tflite {

struct OperatorPosition {
  int32_t subgraph = 0;
  int32_t index = 0;
};
using OperatorPositions = llvm::DenseMap<mlir::Operation *, OperatorPosition>;

struct WriteOptions {
  /// The subgraphs, the primary one first, with all that they call. Empty: the whole module.
  std::vector<mlir::func::FuncOp> functions;
  /// The file is one piece of the model, so it leaves out what describes the whole: the appended
  /// zip, and what nothing uses.
  bool isPiece = false;
  /// Adds a metadata entry, or replaces the one of this name. It may refer to operators.
  llvm::StringRef metadataName;
  std::function<std::string(const OperatorPositions &)> metadata;
};

/// Writes a module that `lowerForTflite` has seen. Weights are streamed, never copied. Nothing is
/// written if an op, type or attribute does not fit the format.
absl::Status writeModel(mlir::ModuleOp module, const WriteOptions &options,
                        llvm::raw_ostream &stream);

} // namespace tac::tflite
