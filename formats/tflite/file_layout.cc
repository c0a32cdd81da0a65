#include "formats/tflite/file_layout.h"

#include <llvm/Support/EndianStream.h>

#include <sys/mman.h>

namespace tac::tflite {
namespace {

using flatbuffers::uoffset_t;
namespace endian = llvm::support::endian;

constexpr size_t chunkSize = size_t{1} << 22;

/// One call maps a chunk's pages faster than the faults that copying it would take.
void prefault(llvm::StringRef chunk) {
  constexpr size_t pageSize = 4096;
  const size_t misalignment = reinterpret_cast<uintptr_t>(chunk.data()) % pageSize;
  madvise(const_cast<char *>(chunk.data()) - misalignment, chunk.size() + misalignment,
          MADV_POPULATE_READ);
}

void stream(llvm::raw_ostream &out, const ConstantBytes &payload) {
  if (payload.pattern.size() == payload.size) {
    for (llvm::StringRef rest = payload.pattern; !rest.empty(); rest = rest.substr(chunkSize)) {
      if (rest.size() >= chunkSize)
        prefault(rest.take_front(chunkSize));
      out << rest.take_front(chunkSize);
    }
    return;
  }
  std::string repeated = payload.pattern.str();
  while (repeated.size() < std::min<uint64_t>(payload.size, chunkSize))
    repeated += repeated;
  for (uint64_t done = 0; done < payload.size; done += repeated.size())
    out << llvm::StringRef(repeated).take_front(payload.size - done);
}

} // namespace

absl::Status checkFlatbufferSize(uint64_t size) {
  if (size < FLATBUFFERS_MAX_BUFFER_SIZE)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      "the model's tables and metadata are over the format's limit of 2 GB");
}

void FileLayout::addVector(flatbuffers::voffset_t field, ConstantBytes payload) {
  builder.AddElement<uoffset_t>(field, 1, 0);
  vectors.push_back({payload, builder.GetSize()});
  vectorBytes += payload.size;
}

void FileLayout::addByOffset(flatbuffers::voffset_t offsetField, flatbuffers::voffset_t sizeField,
                             ConstantBytes payload) {
  builder.AddElement<uint64_t>(sizeField, payload.size, 0);
  builder.AddElement<uint64_t>(offsetField, 1, 0);
  byOffset.push_back({payload, builder.GetSize()});
}

void FileLayout::addBlob(ConstantBytes payload, uint64_t ownAlignment,
                         std::function<void(uint64_t)> locate) {
  blobs.try_emplace({payload.pattern.data(), payload.size}, Blob{{payload}, ownAlignment})
      .first->second.references.push_back(std::move(locate));
}

absl::Status FileLayout::checkRepetition() const {
  llvm::DenseSet<const char *> stored;
  uint64_t repeated = 0;
  const auto count = [&](const Block &block) {
    const llvm::StringRef pattern = block.payload.pattern;
    const bool isNew = stored.insert(pattern.data()).second;
    repeated += block.payload.size - (isNew ? std::min(pattern.size(), block.payload.size) : 0);
  };
  llvm::for_each(vectors, count);
  llvm::for_each(byOffset, count);
  for (const Blob &blob : llvm::make_second_range(blobs))
    count(blob.block);
  if (repeated <= mostRepeatedBytes)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      text("splats and other repeated data take {0} bytes, over the limit of 16 GiB", repeated));
}

bool FileLayout::fitsInFlatbuffer(llvm::ArrayRef<ConstantBytes> more) const {
  // For padding, a length, and the table that refers to the vector.
  const uint64_t overhead = alignment + 64;
  constexpr uint64_t roomForRootTable = 1 << 20;
  uint64_t total = builder.GetSize() + roomForRootTable + vectorBytes + (vectors.size() * overhead);
  for (const ConstantBytes &payload : more)
    total += payload.size + overhead;
  return total < FLATBUFFERS_MAX_BUFFER_SIZE;
}

absl::StatusOr<uint64_t> FileLayout::write(llvm::raw_ostream &out) {
  TAC_RETURN_IF_ERROR(checkRepetition());
  uint8_t *const header = builder.GetBufferPointer();
  const uint64_t headerSize = builder.GetSize();
  uint64_t end = headerSize;
  for (Block &block : vectors) {
    block.position = llvm::alignTo(end + sizeof(uoffset_t), alignment) - sizeof(uoffset_t);
    end = block.position + sizeof(uoffset_t) + block.payload.size;
    const uint64_t field = headerSize - block.field;
    endian::write32le(header + field, block.position - field);
  }
  TAC_RETURN_IF_ERROR(checkFlatbufferSize(end));
  for (Block &block : byOffset) {
    block.position = llvm::alignTo(end, alignment);
    end = block.position + block.payload.size;
    endian::write64le(header + headerSize - block.field, block.position);
  }
  std::vector<Block> blobBlocks;
  for (const Blob &blob : llvm::make_second_range(blobs)) {
    Block &block = blobBlocks.emplace_back(blob.block);
    block.position = llvm::alignTo(end, std::max(alignment, blob.alignment));
    end = block.position + block.payload.size;
    for (const auto &locate : blob.references)
      locate(block.position);
  }

  out.write(reinterpret_cast<const char *>(header), headerSize);
  uint64_t written = headerSize;
  for (const std::vector<Block> *blocks : {&vectors, &byOffset, &blobBlocks})
    for (const Block &block : *blocks) {
      out.write_zeros(block.position - written);
      written = block.position + block.payload.size;
      if (blocks == &vectors) {
        endian::write<uoffset_t>(out, block.payload.size, llvm::endianness::little);
        written += sizeof(uoffset_t);
      }
      stream(out, block.payload);
    }
  return written;
}

} // namespace tac::tflite
