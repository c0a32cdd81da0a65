#pragma once

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/OwningOpRef.h>
#include <tac/v1/job.pb.h>

namespace tac {

/// Reads a .tflite file, MLIR bytecode or MLIR text, as its content says. The module may point
/// into `bytes`, which must outlive `context`. Errors start with `name`.
absl::StatusOr<mlir::OwningOpRef<mlir::ModuleOp>>
readModule(llvm::StringRef bytes, llvm::StringRef name, mlir::MLIRContext *context);

/// For .tflite, first lowers the module in place.
absl::Status writeModule(mlir::ModuleOp module, v1::ModelFormat format, bool printLocations,
                         llvm::raw_ostream &stream);

} // namespace tac
