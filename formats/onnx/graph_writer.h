#pragma once

#include "formats/common/model_format.h"
#include "formats/onnx/kept_fields.h"
#include "support/text.h"

#include <map>

namespace tac::onnx {

/// Writes the graphs of one file.
///
/// Grouping and outlining copy ops. Copies on one device are written once, and the others get names
/// of their own.
class GraphWriter {
public:
  /// `function` is the main graph. `deviceOf` is as in `WriteOptions`.
  GraphWriter(mlir::func::FuncOp function,
              std::function<llvm::StringRef(mlir::Operation *)> deviceOf,
              llvm::BumpPtrAllocator &arena);

  /// With the inputs, outputs and other fields that `described` keeps.
  absl::StatusOr<Message> writeGraph(mlir::Block &block, mlir::DictionaryAttr described);

  /// The nodes and initializers alone. The block's arguments must have names.
  absl::StatusOr<Message> writeBody(mlir::Block &block, int64_t graphNumber);

  void nameArgument(mlir::BlockArgument argument, llvm::StringRef name);
  llvm::StringRef nameOf(mlir::Value value) const { return names.lookup(value); }
  /// One op for each, in their order in the file.
  llvm::ArrayRef<mlir::Operation *> initializersOf(int64_t graphNumber) {
    return initializers[graphNumber];
  }

  OperatorPositions positions;

private:
  /// A graph that is being written.
  struct Body {
    Message message;
    OperatorPosition next;
    /// Its entries of `written`.
    std::vector<std::string> keys;
  };

  void survey(mlir::Operation *op);
  absl::Status writeInitializer(mlir::Operation *op, Message &graph);
  absl::Status writeOp(mlir::Operation *op, llvm::StringRef device, Body &body);
  absl::StatusOr<Message> writeNode(mlir::Operation *op, llvm::StringRef device);
  absl::Status writeAttributes(mlir::Operation *op, Message &node);
  std::string keyOf(mlir::Operation *op, llvm::StringRef device) const;
  bool nameResults(mlir::Operation *op);
  llvm::StringRef freshName(llvm::StringRef wanted);

  std::function<llvm::StringRef(mlir::Operation *)> deviceOf;
  llvm::BumpPtrAllocator &arena;
  llvm::DenseMap<mlir::Value, llvm::StringRef> names;
  /// By a tensor's info, the one copy that has its name.
  llvm::DenseMap<mlir::Attribute, mlir::Value> owners;
  /// The nodes that are in scope, by `keyOf`.
  llvm::StringMap<mlir::Operation *> written;
  std::map<int64_t, std::vector<mlir::Operation *>> initializers;
  llvm::DenseSet<llvm::StringRef> taken;
  UniqueNames fresh;
  int32_t graphCount = 0;
};

} // namespace tac::onnx
