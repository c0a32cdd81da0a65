#pragma once

// Computes the values of constants that a model derives from other constants.

#include "partitioner/optimize/arithmetic.h"

namespace tac::optimizer {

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
