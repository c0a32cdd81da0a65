#include "formats/tflite/appended_zip.h"

#include <llvm/Support/Endian.h>

#include <vector>

namespace tac::tflite {
namespace {

using llvm::StringRef;
namespace endian = llvm::support::endian;

// Record sizes and field positions are those of PKWARE's APPNOTE, section 4.3.
constexpr StringRef entryMagic = "PK\3\4";
constexpr StringRef headerMagic = "PK\1\2";
constexpr StringRef endMagic = "PK\5\6";
constexpr StringRef end64Magic = "PK\6\6";
constexpr StringRef locator64Magic = "PK\6\7";
constexpr size_t headerSize = 46;
constexpr size_t endSize = 22;
constexpr size_t end64Size = 56;
constexpr size_t locator64Size = 20;
/// In a 32-bit field, says that the value is in a 64-bit one.
constexpr uint64_t seeZip64 = 0xffffffff;

struct OffsetField {
  size_t position;
  bool isWide;
};

/// Where an archive's parts lie in the bytes that end with it.
struct Directory {
  uint64_t valueOf(const OffsetField &field) const {
    const char *address = bytes.data() + field.position;
    return field.isWide ? endian::read64le(address) : endian::read32le(address);
  }
  size_t shortAt(size_t position) const { return endian::read16le(bytes.data() + position); }

  StringRef bytes;
  size_t start = 0;
  size_t firstEntry = 0;
  /// What the archive's own offsets call `firstEntry`.
  uint64_t firstOffset = 0;
  std::vector<OffsetField> offsets;
};

std::optional<size_t> findEndRecord(StringRef bytes) {
  if (bytes.size() < endSize)
    return std::nullopt;
  for (size_t comment = 0; comment <= std::min<size_t>(UINT16_MAX, bytes.size() - endSize);
       ++comment) {
    const size_t position = bytes.size() - endSize - comment;
    if (bytes.substr(position).starts_with(endMagic) &&
        endian::read16le(bytes.data() + position + 20) == comment)
      return position;
  }
  return std::nullopt;
}

/// The field of the header at `header` that holds its entry's offset.
std::optional<OffsetField> entryOffsetField(const Directory &zip, size_t header) {
  const auto isElsewhere = [&](size_t at) { return zip.valueOf({header + at, false}) == seeZip64; };
  if (!isElsewhere(42))
    return OffsetField{header + 42, false};
  size_t extra = header + headerSize + zip.shortAt(header + 28);
  const size_t end = extra + zip.shortAt(header + 30);
  while (extra + 4 <= end && zip.shortAt(extra) != 1)
    extra += 4 + zip.shortAt(extra + 2);
  // The two sizes come first, where they too are wide.
  const size_t position = extra + 4 + (isElsewhere(20) ? 8 : 0) + (isElsewhere(24) ? 8 : 0);
  return position + 8 <= end ? std::optional(OffsetField{position, true}) : std::nullopt;
}

std::optional<Directory> readDirectory(StringRef bytes, size_t endRecord) {
  Directory zip{.bytes = bytes};
  OffsetField offset{endRecord + 16, false};
  uint64_t size = zip.valueOf({endRecord + 12, false});
  size_t end = endRecord;
  if (zip.valueOf(offset) != seeZip64)
    zip.offsets.push_back(offset);
  if (end >= end64Size + locator64Size &&
      bytes.substr(end - locator64Size).starts_with(locator64Magic)) {
    end -= end64Size + locator64Size;
    if (!bytes.substr(end).starts_with(end64Magic))
      return std::nullopt;
    size = zip.valueOf({end + 40, true});
    offset = {end + 48, true};
    zip.offsets.insert(zip.offsets.end(), {offset, {end + end64Size + 8, true}});
  }
  if (size > end)
    return std::nullopt;

  zip.start = end - size;
  zip.firstOffset = zip.valueOf(offset);
  for (size_t header = zip.start; header < end;) {
    if (header + headerSize > end || !bytes.substr(header).starts_with(headerMagic))
      return std::nullopt;
    const size_t next = header + headerSize + zip.shortAt(header + 28) + zip.shortAt(header + 30) +
                        zip.shortAt(header + 32);
    const auto field = next <= end ? entryOffsetField(zip, header) : std::nullopt;
    if (!field)
      return std::nullopt;
    zip.offsets.push_back(*field);
    zip.firstOffset = std::min(zip.firstOffset, zip.valueOf(*field));
    header = next;
  }
  const uint64_t entriesSize = zip.valueOf(offset) - zip.firstOffset;
  if (entriesSize > zip.start)
    return std::nullopt;
  zip.firstEntry = zip.start - entriesSize;
  return zip;
}

absl::Status damaged() { return invalid("the zip archive at its end is truncated or corrupt"); }

} // namespace

absl::StatusOr<StringRef> findZip(StringRef tail) {
  const std::optional<size_t> endRecord = findEndRecord(tail);
  if (!endRecord && !tail.ltrim('\0').starts_with(entryMagic))
    return StringRef();
  const auto zip = endRecord ? readDirectory(tail, *endRecord) : std::nullopt;
  if (!zip)
    return damaged();
  return tail.drop_front(zip->firstEntry);
}

absl::StatusOr<MovedZip> moveZip(StringRef archive, uint64_t position) {
  const std::optional<size_t> endRecord = findEndRecord(archive);
  const auto zip = endRecord ? readDirectory(archive, *endRecord) : std::nullopt;
  if (!zip)
    return damaged();

  // Past 4 GiB a narrow field cannot count from the file's start. Readers also accept offsets
  // that count from the archive's own start, as in self-extracting archives.
  const auto overflows = [&](const OffsetField &field) {
    return !field.isWide && zip->valueOf(field) - zip->firstOffset + position >= seeZip64;
  };
  const uint64_t origin = llvm::any_of(zip->offsets, overflows) ? 0 : position + zip->firstEntry;

  MovedZip moved{archive.take_front(zip->start), archive.drop_front(zip->start).str()};
  for (const OffsetField &field : zip->offsets) {
    const uint64_t value = zip->valueOf(field) - zip->firstOffset + origin;
    char *address = &moved.directory[field.position - zip->start];
    if (field.isWide)
      endian::write64le(address, value);
    else
      endian::write32le(address, value);
  }
  return moved;
}

} // namespace tac::tflite
