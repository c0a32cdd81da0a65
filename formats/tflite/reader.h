#pragma once

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>

namespace tac::tflite {

/// Verifies a .tflite file and imports it. Weights are not copied, so `bytes` must outlive
/// `context`.
absl::StatusOr<mlir::OwningOpRef<mlir::ModuleOp>> readModel(llvm::StringRef bytes,
                                                            mlir::MLIRContext *context);

} // namespace tac::tflite
