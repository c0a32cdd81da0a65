#pragma once

#include "support/status.h"

#include <mlir/IR/BuiltinOps.h>

namespace tac {

struct Form;

/// A partition in the module's own terms.
struct Piece {
  std::string interfaceName() const { return text("func_{0}", number); }
  std::string functionName() const {
    return text("func_{0}_{1}_{2}", number, device, inferenceType);
  }

  /// Of one block, in running order, without constants.
  std::vector<mlir::Operation *> ops;
  std::string device;
  llvm::StringRef inferenceType;
  /// Compute, launch and transfers.
  std::optional<double> costUs;
  /// Every op takes the piece's inference type, as on a device that computes all in float.
  bool isUniform = false;
  unsigned number = 0;
  /// The ops that are yet to be rewritten, by their position in `ops`.
  std::vector<std::pair<size_t, const Form *>> forms;
};

/// Numbers pieces in order, passing over numbers that would repeat a name in `module`.
void numberPieces(mlir::ModuleOp module, llvm::MutableArrayRef<Piece> pieces);

} // namespace tac
