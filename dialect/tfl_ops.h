#pragma once

#include "dialect/tfl_dialect.h"

#include <mlir/Bytecode/BytecodeOpInterface.h>
#include <mlir/IR/Builders.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace tac::tfl {

class YieldOp;

mlir::ParseResult parseShortForm(mlir::OpAsmParser &parser, mlir::OperationState &state);
void printShortForm(mlir::Operation *op, mlir::OpAsmPrinter &printer);

} // namespace tac::tfl

#define GET_OP_CLASSES
#include <dialect/tfl_ops.h.inc>
