#pragma once

#include <mlir/IR/Operation.h>

#include <vector>

namespace tac {

/// While this lives, each per-channel quantized type under `root` is replaced by an opaque type
/// that holds its text. The IR prints as before, but is good for nothing else.
///
/// MLIR formats all of a type's scales at each use, and again when it looks for aliases. On a model
/// that is quantized per channel, that is nearly all of the time that printing takes.
class PreprintedTypes {
public:
  explicit PreprintedTypes(mlir::Operation *root);
  ~PreprintedTypes();
  PreprintedTypes(const PreprintedTypes &) = delete;
  PreprintedTypes &operator=(const PreprintedTypes &) = delete;

private:
  mlir::Type standInFor(mlir::Type type);
  bool replaceType(mlir::Value value);
  void replaceTypeAttributes(mlir::Operation *op);

  llvm::DenseMap<mlir::Type, mlir::Type> standIns;
  std::vector<std::pair<mlir::Value, mlir::Type>> originalTypes;
  std::vector<std::pair<mlir::Operation *, mlir::NamedAttribute>> originalAttributes;
};

} // namespace tac
