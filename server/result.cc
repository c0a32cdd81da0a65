#include "server/result.h"

#include "partitioner/job.h"
#include "server/spare_files.h"
#include "server/warm_context.h"
#include "support/proto_io.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/xxhash.h>

namespace tac {
namespace {

enum class RecordKind : char { Artifact = 'a', Chunk = 'c', Summary = 's' };

constexpr size_t headerSize = 5;
constexpr size_t largestRecord = size_t{1} << 20;
constexpr size_t checksumSize = 16;

/// Finds damage, not forgery.
class Checksum {
public:
  void add(RecordKind kind, llvm::StringRef record) {
    const llvm::XXH128_hash_t own = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(record));
    const std::array<uint64_t, 5> link = {sum.low64, sum.high64, own.low64, own.high64,
                                          static_cast<uint64_t>(kind)};
    sum = llvm::xxh3_128bits({reinterpret_cast<const uint8_t *>(link.data()), sizeof link});
  }
  llvm::StringRef bytes() const { return {reinterpret_cast<const char *>(&sum), checksumSize}; }

private:
  llvm::XXH128_hash_t sum{};
};

/// Writes records of one kind after another. Small records share a write.
class RecordStream final : public llvm::raw_ostream {
public:
  explicit RecordStream(const ScratchFile &file) : file(file) { SetBufferSize(largestRecord); }
  ~RecordStream() override { flush(); }

  RecordStream &start(RecordKind next) {
    flush();
    kind = next;
    position = 0;
    return *this;
  }

  absl::Status finish() {
    flush();
    status.Update(file.append(pending += checksum.bytes()));
    return status;
  }

private:
  void write_impl(const char *data, size_t size) override {
    position += size;
    for (size_t done = 0; done < size && status.ok(); done += largestRecord)
      add({data + done, std::min(largestRecord, size - done)});
  }
  uint64_t current_pos() const override { return position; }

  void add(llvm::StringRef record) {
    checksum.add(kind, record);
    std::array<char, headerSize> header = {static_cast<char>(kind)};
    llvm::support::endian::write32le(&header[1], record.size());
    pending.append(header.data(), header.size());
    if (pending.size() + record.size() < largestRecord / 16) {
      pending += record;
      return;
    }
    status.Update(file.append(pending));
    status.Update(file.append(record));
    pending.clear();
  }

  const ScratchFile &file;
  RecordKind kind = RecordKind::Artifact;
  uint64_t position = 0;
  std::string pending;
  Checksum checksum;
  absl::Status status;
};

absl::Status damaged() { return absl::UnavailableError("a stored result is damaged"); }

/// Calls `onRecord(kind, bytes, isLast)` for each record.
template <typename Handler>
absl::Status readRecords(const Result &result, Handler onRecord) {
  const uint64_t end = result.size() - checksumSize;
  std::string record;
  for (uint64_t offset = 0; offset < end;) {
    std::array<char, headerSize> header{};
    TAC_RETURN_IF_ERROR(result.file().read(offset, header));
    const size_t size = llvm::support::endian::read32le(&header[1]);
    offset += headerSize + size;
    if (size > largestRecord || offset > end)
      return damaged();
    record.resize(size);
    TAC_RETURN_IF_ERROR(result.file().read(offset - size, {record.data(), size}));
    TAC_RETURN_IF_ERROR(onRecord(static_cast<RecordKind>(header[0]), record, offset == end));
  }
  return absl::OkStatus();
}

} // namespace

absl::Status writeResult(const v1::Job &job, const ScratchFile &model, const JobLimits &limits,
                         const ScratchFile &output, const std::function<bool()> &isCancelled,
                         WarmContext *warm) {
  TAC_ASSIGN_OR_RETURN(const Mapping mapping, Mapping::of(model));
  RecordStream stream(output);
  const auto store = [&](const v1::Artifact &artifact, ContentWriter writer) {
    stream.start(RecordKind::Artifact) << toBytes(artifact);
    return writer(stream.start(RecordKind::Chunk));
  };
  const llvm::StringRef bytes = mapping.bytes();
  mlir::MLIRContext *context = warm ? warm->takeFor(bytes) : nullptr;
  TAC_ASSIGN_OR_RETURN(const v1::JobSummary summary,
                       context ? runJobIn(*context, job, bytes, store, isCancelled, limits)
                               : runJob(job, bytes, store, isCancelled, limits));
  stream.start(RecordKind::Summary) << toBytes(summary);
  return stream.finish();
}

absl::StatusOr<SharedResult> Result::open(ScratchFile file) {
  auto result = std::make_shared<Result>();
  result->storage = std::move(file);
  result->bytes = result->storage.size();
  if (result->bytes < checksumSize)
    return damaged();
  result->storedChecksum.resize(checksumSize);
  TAC_RETURN_IF_ERROR(result->storage.read(result->bytes - checksumSize,
                                           {result->storedChecksum.data(), checksumSize}));
  return result;
}

Result::~Result() { SpareFiles::onDisk().give(std::move(storage)); }

bool Result::isIntact() const {
  Checksum actual;
  const auto add = [&](RecordKind kind, const std::string &record, bool /*isLast*/) {
    actual.add(kind, record);
    return absl::OkStatus();
  };
  return readRecords(*this, add).ok() && actual.bytes() == storedChecksum;
}

absl::Status Result::read(Reader reader) const {
  v1::PartitionResponse message;
  return readRecords(*this, [&](RecordKind kind, std::string &record, bool isLast) {
    if (kind == RecordKind::Artifact)
      return message.mutable_artifact()->ParseFromString(record) ? reader(message, isLast)
                                                                 : damaged();
    // The message only borrows the buffer.
    std::string &field =
        kind == RecordKind::Chunk ? *message.mutable_chunk() : *message.mutable_summary_chunk();
    field.swap(record);
    const absl::Status status = reader(message, isLast);
    field.swap(record);
    return status;
  });
}

} // namespace tac
