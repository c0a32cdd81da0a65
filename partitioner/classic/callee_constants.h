#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// Where every call of a function passes it the same constant, the function gets a copy to use in
/// place of that argument. Unless `all` is set, only integers of 32 or 64 bits are copied: shapes,
/// axes and biases.
void copyConstantsIntoCallees(mlir::ModuleOp module, bool all);

} // namespace tac
