#pragma once

// The inputs of an ONNX model name their open dimensions, so one size can settle many inputs.

#include "partitioner/problem/input_shapes.h"

#include <map>

namespace tac {

class NamedDimensions {
public:
  explicit NamedDimensions(mlir::func::FuncOp function);

  /// Sorted. A name such as "past + 1" counts, and so does "past".
  std::vector<llvm::StringRef> names() const;
  /// Returns whether an input has such a dimension.
  bool set(llvm::StringRef name, int64_t size);
  /// Gives a shape to each input that has none, from the names that were set and those that the
  /// other inputs' shapes settle. A size that nothing settles stays dynamic.
  void complete(InputShapes &shapes);

private:
  std::optional<int64_t> sizeOf(llvm::StringRef name) const;

  mlir::func::FuncOp function;
  std::map<llvm::StringRef, std::optional<int64_t>> sizes;
};

/// The names of the inputs' dimensions that `given` leaves without a size.
std::vector<llvm::StringRef> openDimensions(mlir::func::FuncOp function, const InputShapes &given);

} // namespace tac
