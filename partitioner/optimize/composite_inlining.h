#pragma once

#include "partitioner/optimize/workspace.h"
#include "support/status.h"

namespace tac::optimizer {

constexpr llvm::StringLiteral inlining = "inline_composites";

/// Inlines each composite of a .tflite file whose body has ops for an accelerator, if none has a
/// kernel for the whole.
absl::Status inlineComposites(mlir::ModuleOp module, llvm::ArrayRef<Target> targets,
                              Ledger &ledger);

} // namespace tac::optimizer
