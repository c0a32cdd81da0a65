#pragma once

// The format in which a worker hands over all that a job gives.
//
// It is a list of records. A record has one byte for its kind, four for its size, and at most 1 MiB
// of data. Each output file is an Artifact record and its Chunk records. The Summary records
// follow, and the last record holds the checksum of all others.

#include "worker/scratch_file.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>

#include <functional>

namespace tac {

enum class RecordKind : char { Artifact = 'a', Chunk = 'c', Summary = 's', Checksum = 'x' };

constexpr size_t largestRecord = size_t{1} << 20;

struct RecordHeader {
  RecordKind kind = RecordKind::Artifact;
  llvm::support::ulittle32_t size;
};
static_assert(sizeof(RecordHeader) == 5);

/// Detects damage, but not forgery.
class RecordChecksum {
public:
  static constexpr size_t size = 16;

  void add(RecordKind kind, llvm::StringRef record);
  llvm::StringRef bytes() const { return {reinterpret_cast<const char *>(&sum), size}; }

private:
  llvm::XXH128_hash_t sum{};
};

/// Cuts what is written into records of the kind last started. Small records share a write.
class RecordWriter final : public llvm::raw_ostream {
public:
  /// `onRecord` is called for each record.
  RecordWriter(const ScratchFile &file, std::function<void()> onRecord);
  ~RecordWriter() override { flush(); }

  RecordWriter &start(RecordKind next);
  /// Writes the checksum, and returns the first error of any write.
  absl::Status finish();

private:
  void write_impl(const char *data, size_t size) override;
  uint64_t current_pos() const override { return position; }
  void add(llvm::StringRef record);

  const ScratchFile &file;
  std::function<void()> onRecord;
  RecordKind kind = RecordKind::Artifact;
  uint64_t position = 0;
  std::string pending;
  RecordChecksum checksum;
  absl::Status status;
};

} // namespace tac
