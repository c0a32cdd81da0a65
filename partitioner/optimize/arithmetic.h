#pragma once

// What element-wise ops compute, for folding them and for telling which function they amount to.

#include "partitioner/rewrites/array.h"

namespace tac::optimizer {

/// For an element-wise op of any dialect that `evaluate` knows, the `tfl` op that does the same, or
/// else one of `HloClamp`, `HloErf` and `ChloErfc`. `OpKind::Unknown` for every other op.
OpKind arithmeticOf(mlir::Operation *op);

/// One element of the result of such an op, with its fused activation.
double evaluate(mlir::Operation *op, llvm::ArrayRef<double> operands);

/// The same, for a kind that `arithmeticOf` gives.
double evaluate(OpKind kind, llvm::ArrayRef<double> operands);

/// All elements, rounded as the op's result is. Nothing if the operands do not broadcast.
std::optional<Array> evaluateElementwise(mlir::Operation *op, llvm::ArrayRef<Array> operands);

} // namespace tac::optimizer
