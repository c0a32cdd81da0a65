#pragma once

#include "support/status.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>
#include <mlir/IR/BuiltinOps.h>

namespace tac {

/// The callee is one block, and takes and returns what the call does.
bool canInline(mlir::Operation *call, mlir::func::FuncOp callee);

/// Replaces each selected op, which must name one function of its own type, by that function's
/// body. A function that is left with no caller, and is no entry point, is erased.
absl::Status inlineCalls(mlir::ModuleOp module, llvm::function_ref<bool(mlir::Operation *)> select);

} // namespace tac
