#pragma once

#include "support/status.h"

#include <mlir/IR/Operation.h>

namespace tac::onnx {

using ByName = llvm::DenseMap<llvm::StringRef, llvm::StringRef>;
/// The version of each domain.
using Opsets = llvm::DenseMap<llvm::StringRef, int64_t>;

/// A graph or a function's body while it is read: its block, and the names that it defines.
struct Scope {
  mlir::Operation *append(const mlir::OperationState &state) const;
  absl::Status define(llvm::StringRef name, mlir::Value value);
  /// Also in the scopes around it. Null if it is not defined.
  mlir::Value find(llvm::StringRef name) const;
  /// An empty name stands for an operand that is left out.
  absl::StatusOr<mlir::Value> operandNamed(llvm::StringRef name);
  /// Ends the block with an op that returns `outputs`.
  absl::Status finish(llvm::ArrayRef<llvm::StringRef> outputs, llvm::StringRef terminator) const;

  mlir::MLIRContext *context = nullptr;
  mlir::Block *block = nullptr;
  /// Null in a function, which sees nothing of its caller.
  const Scope *outer = nullptr;
  size_t depth = 0;
  const Opsets *opsets = nullptr;
  /// In a function: the attributes of the call.
  const ByName *bindings = nullptr;
  // NOLINTBEGIN(readability-redundant-member-init): a map's default constructor is explicit.
  llvm::DenseMap<llvm::StringRef, mlir::Value> values{};
  ByName valueInfos{};
  // NOLINTEND(readability-redundant-member-init)
  mlir::Value noValue;
};

} // namespace tac::onnx
