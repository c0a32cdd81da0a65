#pragma once

// Computes what ops compute, for constants and for telling which function some ops amount to.

#include "partitioner/rewrites/array.h"

namespace tac::optimizer {

/// For an element-wise op of any dialect that `evaluate` knows, the `tfl` op that does the same, or
/// else one of `HloClamp`, `HloErf` and `ChloErfc`. `OpKind::Unknown` for every other op.
OpKind arithmeticOf(mlir::Operation *op);

/// One element of the result of such an op, with its fused activation.
double evaluate(mlir::Operation *op, llvm::ArrayRef<double> operands);

/// Whether `evaluateConstant` knows this static `tfl` op.
bool canEvaluate(mlir::Operation *op);

/// What a literal for this result would store. The op's operands are stored constants, or shapes.
std::optional<Array> evaluateConstant(mlir::OpResult result);

/// The real values of a constant, which other dialects may compute from literals. An axis along
/// which HLO only repeats them has size 1, or is missing from the front.
std::optional<Array> constantArray(mlir::Value value);

/// The one value that all elements of such a constant have.
std::optional<double> constantScalar(mlir::Value value);

} // namespace tac::optimizer
