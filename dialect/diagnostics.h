#pragma once

#include "support/status.h"
#include "support/text.h"

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/MLIRContext.h>
#include <mlir/IR/Operation.h>

namespace tac {

/// Ends the error for an op whose short syntax cannot be read.
constexpr llvm::StringLiteral genericFormAdvice =
    "if it is valid, print the module in generic form, with --mlir-print-op-generic or, in Python, "
    "module.operation.get_asm(print_generic_op_form=True)";

/// "file:line:column" or a quoted name; empty if the location holds neither.
std::string describe(mlir::Location location);

/// Puts the location before the error's message. A file's line and column are also kept as data.
absl::Status at(mlir::Location location, const absl::Status &status);

/// Puts "model.mlir:3:8: 'tfl.add'" before the error's message.
absl::Status at(mlir::Operation *op, const absl::Status &status);

/// An error at the op's location. {0} is the op's quoted name, and `args` fill {1} and on.
template <typename... Args>
absl::Status invalidOp(mlir::Operation *op, const char *pattern, Args &&...args) {
  return at(op->getLoc(),
            invalid(pattern, quote(op->getName().getStringRef()), std::forward<Args>(args)...));
}

/// While alive, keeps MLIR's diagnostics off standard error and remembers the first error.
class ErrorCapture {
public:
  explicit ErrorCapture(mlir::MLIRContext *context);

  /// The first error with its place, as INVALID_ARGUMENT. One in an op's short syntax also names
  /// the op, and says how to get the generic form.
  absl::Status status() const;

private:
  std::optional<mlir::Location> firstLocation;
  std::string firstError;
  bool isInShortForm = false;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tac
