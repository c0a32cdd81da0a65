#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/passes/piece.h"
#include "partitioner/passes/reorder.h"

namespace tac {

/// Gives each op of the pieces its `tac.device` and `tac.inference_type`.
void annotate(const ModelFacts &facts, llvm::ArrayRef<Piece> pieces);

/// Records where the pieces begin, and their costs, for `annotatedPieces` to find.
void markPieces(llvm::ArrayRef<Piece> pieces);

/// The runs of annotated ops that share a device, and where `markPieces` has not been, a type too.
/// Removes the marks.
absl::StatusOr<std::vector<Piece>> annotatedPieces(mlir::ModuleOp module, const ModelFacts &facts);

/// Sets the two attributes on one op.
void setPlacement(mlir::Operation *op, llvm::StringRef device, llvm::StringRef inferenceType);

} // namespace tac
