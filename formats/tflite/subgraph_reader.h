#pragma once

#include "formats/common/constant_reader.h"
#include "formats/tflite/control_edges.h"
#include "formats/tflite/verifier.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tac::tflite {

/// What the subgraphs of a file share while they are read.
struct ReadContext {
  const VerifiedFile &file;
  ConstantReader constants;
  /// The symbol of each subgraph's function.
  std::vector<mlir::StringAttr> functionNames;
  /// Filled in while reading. Their regions wait until all functions have their types.
  std::vector<mlir::Operation *> loops;
};

/// Gives `function`, which has no body yet, the subgraph's type and ops.
absl::Status readSubgraph(ReadContext &context, const wire::SubGraph &subgraph,
                          llvm::ArrayRef<ControlEdge> edges, mlir::func::FuncOp function);

/// Turns the subgraphs that a `tfl.while` names into regions that call them, as TensorFlow does.
absl::Status buildLoopRegions(mlir::Operation *loop, const mlir::SymbolTable &symbols);

} // namespace tac::tflite
