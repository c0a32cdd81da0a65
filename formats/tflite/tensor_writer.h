#pragma once

#include "formats/tflite/buffer_table.h"
#include "formats/tflite/schema.h"
#include "formats/tflite/tensor_spec.h"
#include "support/text.h"

#include <mlir/Dialect/Func/IR/FuncOps.h>

namespace tac::tflite {

/// The tensors of one subgraph: add them all, `number` them, then `write`.
class TensorTable {
public:
  /// `names` are for values that came from no file; they win over names in locations.
  explicit TensorTable(llvm::DenseMap<mlir::Value, llvm::StringRef> names)
      : givenNames(std::move(names)) {}

  void add(mlir::Value value);
  /// Marks a value that was added as one that an op updates in place.
  void markVariable(mlir::Value value);
  /// Adds a tensor given as an attribute, unless a value stands for it already.
  void addDetached(mlir::Attribute tensor);

  /// Keeps the order of the file that the tensors came from.
  void number();
  int32_t indexOf(mlir::Value value) const { return entries[entryOf.lookup(value)].index; }
  int32_t indexOfDetached(mlir::Attribute tensor) const;
  /// The tensor that had this index in the file that it came from; of several, the first or last.
  std::optional<int32_t> indexOfStored(int64_t storedIndex, bool wantLast) const;

  absl::StatusOr<std::vector<flatbuffers::Offset<wire::Tensor>>>
  write(flatbuffers::FlatBufferBuilder &builder, BufferTable &buffers);

private:
  struct Entry {
    TensorSpec spec;
    /// Null for a detached tensor.
    mlir::Value value;
    int64_t storedIndex = INT64_MAX;
    int32_t index = -1;
  };

  size_t append(const TensorSpec &spec, mlir::Value value);
  std::string nameFor(const Entry &entry, UniqueNames &names) const;

  std::vector<Entry> entries;
  std::vector<mlir::Attribute> pendingDetached;
  std::vector<size_t> order;
  llvm::DenseMap<mlir::Value, size_t> entryOf;
  llvm::DenseMap<mlir::Attribute, size_t> entryOfDetached;
  /// Clones of one literal share their info, and become one tensor again.
  llvm::DenseMap<std::pair<mlir::Attribute, mlir::Type>, size_t> entryWithInfo;
  llvm::DenseMap<mlir::Value, llvm::StringRef> givenNames;
};

} // namespace tac::tflite
