#pragma once

#include "support/status.h"

#include <mlir/IR/Diagnostics.h>
#include <mlir/IR/DialectRegistry.h>
#include <mlir/IR/MLIRContext.h>

#include <memory>

namespace tac {

void registerDialects(mlir::DialectRegistry &registry);

/// A single-threaded context that lets unknown dialects through. A context never frees a type or
/// an attribute, so it suits one job or a few.
std::unique_ptr<mlir::MLIRContext> makeContext();

/// "file:line:column" or a quoted name; empty if the location holds neither.
std::string describe(mlir::Location location);

/// "model.mlir:3:8: 'tfl.add'", to put before an error about `op`.
std::string describe(mlir::Operation *op);

/// While alive, keeps MLIR's diagnostics off standard error and remembers the first error.
class ErrorCapture {
public:
  explicit ErrorCapture(mlir::MLIRContext *context);

  /// The first error with its place, as INVALID_ARGUMENT. One in an op's short form also names the
  /// op, and says how to get the generic form.
  absl::Status status() const;

private:
  std::string firstError;
  bool isInShortForm = false;
  mlir::ScopedDiagnosticHandler handler;
};

} // namespace tac
