#pragma once

#include <mlir/IR/OpImplementation.h>

namespace tac::foreign {

/// Reads what follows the name of an op in its dialect's own syntax. Fails for an op that the table
/// of syntaxes lacks, because its types would be a guess.
mlir::ParseResult parseShortForm(mlir::OpAsmParser &parser, mlir::OperationState &state);

/// A constant of StableHLO or MHLO whose value has the type of its result.
bool hasShortConstantForm(mlir::Operation *op);
void printConstant(mlir::Operation *op, mlir::OpAsmPrinter &printer);

} // namespace tac::foreign
