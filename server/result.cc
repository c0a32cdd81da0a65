#include "server/result.h"

#include "worker/records.h"

namespace tac {
namespace {

constexpr size_t checksumSize = RecordChecksum::size;
constexpr size_t trailerSize = sizeof(RecordHeader) + checksumSize;

absl::Status damaged() { return absl::UnavailableError("a stored result is damaged"); }

/// Calls `onRecord(kind, bytes, isLast)` for each record before the checksum.
template <typename Handler>
absl::Status readRecords(const Result &result, Handler onRecord) {
  const uint64_t end = result.size() - trailerSize;
  std::string record;
  for (uint64_t offset = 0; offset < end;) {
    RecordHeader header{};
    TAC_RETURN_IF_ERROR(result.file().read(offset, bytesOf(header)));
    const size_t size = header.size;
    offset += sizeof header + size;
    if (size > largestRecord || offset > end)
      return damaged();
    record.resize(size);
    TAC_RETURN_IF_ERROR(result.file().read(offset - size, {record.data(), size}));
    TAC_RETURN_IF_ERROR(onRecord(header.kind, record, offset == end));
  }
  return absl::OkStatus();
}

} // namespace

absl::StatusOr<SharedResult> Result::open(ScratchFile file) {
  auto result = std::make_shared<Result>();
  result->storage = std::move(file);
  result->bytes = result->storage.size();
  if (result->bytes < trailerSize)
    return damaged();
  result->storedChecksum.resize(checksumSize);
  TAC_RETURN_IF_ERROR(result->storage.read(result->bytes - checksumSize,
                                           {result->storedChecksum.data(), checksumSize}));
  return result;
}

bool Result::isIntact() const {
  RecordChecksum actual;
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
