#pragma once

#include "formats/mlir/nesting.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// The text that MLIR's printer gives, but with weights streamed: the printer itself first builds
/// each weight's digits as one string, which doubles its size in memory and is most of the time.
/// The module must be valid, and nothing else may use it meanwhile.
void printModule(mlir::ModuleOp module, mlir::OpPrintingFlags flags, llvm::raw_ostream &stream);

} // namespace tac
