#pragma once

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

namespace tac::onnx {

/// The module points into `bytes`. No other file is opened.
absl::StatusOr<mlir::OwningOpRef<mlir::ModuleOp>> readModel(llvm::StringRef bytes,
                                                            mlir::MLIRContext *context);

} // namespace tac::onnx
