#pragma once

#include "formats/context.h"
#include "formats/registry.h"

namespace tac {

/// Reads a model in the format that its content shows. The module may point into `bytes`, which
/// must outlive `context`. Errors start with `name`.
absl::StatusOr<mlir::OwningOpRef<mlir::ModuleOp>>
readModule(llvm::StringRef bytes, llvm::StringRef name, mlir::MLIRContext *context);

/// First legalizes the module for the format, in place.
absl::Status writeModule(mlir::ModuleOp module, v1::ModelFormat id, bool printLocations,
                         llvm::raw_ostream &stream);

} // namespace tac
