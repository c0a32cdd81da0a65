#pragma once

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tac {

/// A named way to run a function, with names of its own for the inputs and outputs.
struct Signature {
  struct Port {
    llvm::StringRef name;
    /// An argument or returned value. Null if the port is some other tensor of the function.
    mlir::Value value;
    /// The tensor's index in the file that it came from; -1 if it came from none.
    int64_t storedIndex = -1;
  };

  llvm::StringRef key;
  /// Only in old files.
  llvm::StringRef tag;
  /// Its place among the model's signatures.
  int64_t order = INT64_MAX;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
};

/// From `tfl.signatures`, else from TensorFlow's saved-model attributes.
std::vector<Signature> signaturesOf(mlir::func::FuncOp function);

} // namespace tac
