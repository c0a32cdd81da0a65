#pragma once

#include <mlir/IR/MLIRContext.h>

namespace tac {

/// One context for a run of small .tflite jobs. To make and free a context takes longer than the
/// rest of such a job. It never frees a type or an attribute, so it is replaced from time to time.
class WarmContext {
public:
  /// A context in which the job gives what it would in a new one. Null if it should make its own.
  /// The last job's module must be gone.
  mlir::MLIRContext *takeFor(llvm::StringRef model);

private:
  std::unique_ptr<mlir::MLIRContext> context;
  size_t dialectsAtStart = 0;
  uint64_t bytesSeen = 0;
};

} // namespace tac
