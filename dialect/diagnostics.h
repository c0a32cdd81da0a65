#pragma once

#include "support/status.h"

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/MLIRContext.h>

namespace tac {

/// Ends the error for an op whose short syntax cannot be read.
constexpr llvm::StringLiteral genericFormAdvice =
    "if it is valid, print the module in generic form, with --mlir-print-op-generic or, in Python, "
    "module.operation.get_asm(print_generic_op_form=True)";

/// "file:line:column" or a quoted name; empty if the location holds neither.
std::string describe(mlir::Location location);

/// "model.mlir:3:8: 'tfl.add'", to put before an error about `op`.
std::string describe(mlir::Operation *op);

/// While alive, keeps MLIR's diagnostics off standard error and remembers the first error.
class ErrorCapture {
public:
  explicit ErrorCapture(mlir::MLIRContext *context);

  /// The first error with its place, as INVALID_ARGUMENT. One in an op's short syntax also names
  /// the op, and says how to get the generic form.
  absl::Status status() const;

private:
  std::string firstError;
  bool isInShortForm = false;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tac
