#pragma once

#include "formats/common/constant_reader.h"

#include <llvm/Support/StringSaver.h>

namespace tac::tflite {

/// The buffers of the file being written. Data that several tensors share is stored once.
class BufferTable {
public:
  /// The buffer's index; 0 if `value` is null.
  absl::StatusOr<uint32_t> add(mlir::Attribute value);
  /// A buffer of its own, for metadata. `bytes` are copied.
  uint32_t addMetadata(llvm::StringRef bytes);

  llvm::ArrayRef<ConstantBytes> payloads() const { return buffers; }
  llvm::BumpPtrAllocator &arena() { return copies; }

  /// The buffer of constants that have no elements. LiteRT takes such a tensor for a constant only
  /// if its buffer has a vector of data.
  std::optional<uint32_t> emptyBuffer() const { return emptyIndex; }

private:
  std::optional<uint32_t> emptyIndex;
  std::vector<ConstantBytes> buffers = {ConstantBytes()};
  llvm::BumpPtrAllocator copies;
  llvm::UniqueStringSaver metadataCopies{copies};
  llvm::DenseMap<mlir::Attribute, uint32_t> byAttribute;
  llvm::DenseMap<std::pair<const char *, uint64_t>, uint32_t> byAddress;
};

} // namespace tac::tflite
