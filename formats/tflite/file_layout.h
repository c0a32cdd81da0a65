#pragma once

#include "formats/common/constant_reader.h"

#include <flatbuffers/flatbuffers.h>
#include <llvm/ADT/MapVector.h>

#include <functional>
#include <vector>

namespace tac::tflite {

/// Fails if `size` is more than a flatbuffer can have.
absl::Status checkFlatbufferSize(uint64_t size);

/// Lays out a file as a small flatbuffer followed by its bulk data, which is streamed from where
/// it lies and never enters the builder. FlatBuffers' offsets only point forward, so a vector may
/// follow the rest of the buffer: its field is written as a placeholder and patched at the end.
class FileLayout {
public:
  FileLayout(flatbuffers::FlatBufferBuilder &builder, uint64_t alignment)
      : builder(builder), alignment(alignment) {}

  /// In the table being built, makes the [ubyte] `field` hold `payload`.
  void addVector(flatbuffers::voffset_t field, ConstantBytes payload);

  /// In the table being built, makes two ulong fields give the place of `payload` in the file.
  void addByOffset(flatbuffers::voffset_t offsetField, flatbuffers::voffset_t sizeField,
                   ConstantBytes payload);

  /// Puts `payload` at the end of the file, once however often it is added. `locate` is told its
  /// position before anything is written.
  void addBlob(ConstantBytes payload, uint64_t ownAlignment, std::function<void(uint64_t)> locate);

  /// Whether a flatbuffer could hold these as vectors too, beside what it has so far.
  bool fitsInFlatbuffer(llvm::ArrayRef<ConstantBytes> more) const;

  /// Call once the builder is finished. Returns the number of bytes written.
  absl::StatusOr<uint64_t> write(llvm::raw_ostream &out);

private:
  struct Block {
    ConstantBytes payload;
    /// Where the field to patch starts, counted from the end of the flatbuffer.
    flatbuffers::uoffset_t field = 0;
    uint64_t position = 0;
  };

  struct Blob {
    Block block;
    uint64_t alignment;
    std::vector<std::function<void(uint64_t)>> references;
  };

  absl::Status checkRepetition() const;

  flatbuffers::FlatBufferBuilder &builder;
  uint64_t alignment;
  std::vector<Block> vectors;
  uint64_t vectorBytes = 0;
  std::vector<Block> byOffset;
  /// By the address and size of their data.
  llvm::MapVector<std::pair<const char *, uint64_t>, Blob> blobs;
};

} // namespace tac::tflite
