#include "worker/records.h"

#include <llvm/ADT/StringExtras.h>

namespace tac {

void RecordChecksum::add(RecordKind kind, llvm::StringRef record) {
  const llvm::XXH128_hash_t own = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(record));
  const std::array<uint64_t, 5> link = {sum.low64, sum.high64, own.low64, own.high64,
                                        static_cast<uint64_t>(kind)};
  sum = llvm::xxh3_128bits({reinterpret_cast<const uint8_t *>(link.data()), sizeof link});
}

RecordWriter::RecordWriter(const ScratchFile &file, std::function<void()> onRecord)
    : file(file), onRecord(std::move(onRecord)) {
  SetBufferSize(largestRecord);
}

RecordWriter &RecordWriter::start(RecordKind next) {
  flush();
  kind = next;
  position = 0;
  return *this;
}

absl::Status RecordWriter::finish() {
  start(RecordKind::Checksum);
  add(checksum.bytes().str());
  status.Update(file.append(pending));
  return status;
}

void RecordWriter::write_impl(const char *data, size_t size) {
  position += size;
  for (size_t done = 0; done < size && status.ok(); done += largestRecord)
    add({data + done, std::min(largestRecord, size - done)});
}

void RecordWriter::add(llvm::StringRef record) {
  onRecord();
  checksum.add(kind, record);
  RecordHeader header{.kind = kind};
  header.size = record.size();
  llvm::append_range(pending, bytesOf(header));
  if (pending.size() + record.size() < largestRecord / 16) {
    pending += record;
    return;
  }
  status.Update(file.append(pending));
  status.Update(file.append(record));
  pending.clear();
}

} // namespace tac
