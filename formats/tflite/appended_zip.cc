#include "formats/tflite/appended_zip.h"

#include <llvm/ADT/STLExtras.h>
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
constexpr size_t localHeaderSize = 30;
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
  /// Where the directory's record of each entry is.
  std::vector<size_t> headers;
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

/// The field that holds one of a header's numbers. `narrow` lists the header's 32-bit fields up to
/// the wanted one, in the order in which a Zip64 record among the `extras` has their wide forms.
std::optional<OffsetField> fieldOf(const Directory &zip, std::initializer_list<size_t> narrow,
                                   size_t extras, size_t extrasSize) {
  const auto isElsewhere = [&](size_t at) { return zip.valueOf({at, false}) == seeZip64; };
  if (const size_t wanted = *std::rbegin(narrow); !isElsewhere(wanted))
    return OffsetField{wanted, false};
  const size_t end = extras + extrasSize;
  while (extras + 4 <= end && zip.shortAt(extras) != 1)
    extras += 4 + zip.shortAt(extras + 2);
  const size_t position = extras + 4 + (8 * (llvm::count_if(narrow, isElsewhere) - 1));
  return position + 8 <= end ? std::optional(OffsetField{position, true}) : std::nullopt;
}

/// The same for the directory's header at `header`.
std::optional<OffsetField> directoryField(const Directory &zip, size_t header,
                                          std::initializer_list<size_t> narrow) {
  return fieldOf(zip, narrow, header + headerSize + zip.shortAt(header + 28),
                 zip.shortAt(header + 30));
}

std::optional<OffsetField> entryOffsetField(const Directory &zip, size_t header) {
  return directoryField(zip, header, {header + 24, header + 20, header + 42});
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
    zip.headers.push_back(header);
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

absl::StatusOr<Directory> directoryOf(StringRef archive) {
  const std::optional<size_t> endRecord = findEndRecord(archive);
  std::optional<Directory> zip = endRecord ? readDirectory(archive, *endRecord) : std::nullopt;
  if (!zip)
    return damaged();
  return *std::move(zip);
}

/// Where an entry's own header and its data are, and the fields of its sizes in both headers.
struct EntryLayout {
  size_t local = 0;
  StringRef data;
  std::vector<OffsetField> sizes;
};

absl::StatusOr<EntryLayout> layoutOf(const Directory &zip, size_t header) {
  const std::optional<OffsetField> offset = entryOffsetField(zip, header);
  const uint64_t local =
      offset ? zip.valueOf(*offset) - zip.firstOffset + zip.firstEntry : zip.start;
  if (local >= zip.start || zip.start - local < localHeaderSize ||
      !zip.bytes.substr(local).starts_with(entryMagic))
    return damaged();
  const size_t extras = local + localHeaderSize + zip.shortAt(local + 26);
  const size_t data = extras + zip.shortAt(local + 28);
  if (data > zip.start)
    return damaged();
  EntryLayout layout{local};
  for (const std::optional<OffsetField> &field :
       {directoryField(zip, header, {header + 24, header + 20}),
        directoryField(zip, header, {header + 24}),
        fieldOf(zip, {local + 22, local + 18}, extras, data - extras),
        fieldOf(zip, {local + 22}, extras, data - extras)}) {
    if (!field)
      return damaged();
    layout.sizes.push_back(*field);
  }
  const uint64_t size = zip.valueOf(layout.sizes.front());
  if (size > zip.start - data)
    return damaged();
  layout.data = zip.bytes.substr(data, size);
  return layout;
}

void store(char *address, bool isWide, uint64_t value) {
  if (isWide)
    endian::write64le(address, value);
  else
    endian::write32le(address, value);
}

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
  const absl::StatusOr<Directory> zip = directoryOf(archive);
  TAC_RETURN_IF_ERROR(zip.status());

  // Past 4 GiB a narrow field cannot count from the file's start. Readers also accept offsets
  // that count from the archive's own start, as in self-extracting archives.
  const auto overflows = [&](const OffsetField &field) {
    return !field.isWide && zip->valueOf(field) - zip->firstOffset + position >= seeZip64;
  };
  const uint64_t origin = llvm::any_of(zip->offsets, overflows) ? 0 : position + zip->firstEntry;

  MovedZip moved{archive.take_front(zip->start), archive.drop_front(zip->start).str()};
  for (const OffsetField &field : zip->offsets) {
    const uint64_t value = zip->valueOf(field) - zip->firstOffset + origin;
    store(&moved.directory[field.position - zip->start], field.isWide, value);
  }
  return moved;
}

absl::StatusOr<std::vector<ZipEntry>> zipEntries(StringRef archive) {
  TAC_ASSIGN_OR_RETURN(const Directory zip, directoryOf(archive));
  std::vector<ZipEntry> entries;
  for (const size_t header : zip.headers) {
    TAC_ASSIGN_OR_RETURN(const EntryLayout layout, layoutOf(zip, header));
    entries.push_back({archive.substr(header + headerSize, zip.shortAt(header + 28)), layout.data,
                       zip.shortAt(header + 10) != 0});
  }
  return entries;
}

absl::StatusOr<ResizedZip> resizeZipEntry(StringRef archive, size_t index, uint64_t size,
                                          uint32_t crc32, uint64_t padding) {
  TAC_ASSIGN_OR_RETURN(const Directory zip, directoryOf(archive));
  const size_t header = zip.headers[index];
  TAC_ASSIGN_OR_RETURN(const EntryLayout layout, layoutOf(zip, header));
  const size_t begin = layout.data.data() - archive.data();
  ResizedZip resized{archive.take_front(layout.local), archive.slice(layout.local, begin).str(),
                     archive.slice(begin + layout.data.size(), zip.start),
                     archive.drop_front(zip.start).str()};
  const auto addressOf = [&](size_t position) {
    return position >= zip.start ? &resized.directory[position - zip.start]
                                 : &resized.header[position - layout.local];
  };
  bool fits = true;
  const auto set = [&](const OffsetField &field, uint64_t value) {
    fits &= field.isWide || value < seeZip64;
    store(addressOf(field.position), field.isWide, value);
  };
  for (const OffsetField &field : layout.sizes)
    set(field, size);
  for (const size_t flags : {layout.local + 6, header + 8}) {
    // Both headers now have the sizes, so a descriptor after the data no longer counts.
    constexpr size_t hasDescriptor = 8;
    endian::write16le(addressOf(flags), zip.shortAt(flags) & ~hasDescriptor);
    endian::write32le(addressOf(flags + 8), crc32);
  }
  for (const OffsetField &field : zip.offsets)
    if (zip.valueOf(field) - zip.firstOffset + zip.firstEntry > layout.local)
      set(field, zip.valueOf(field) - layout.data.size() + size + padding);
  if (!fits)
    return invalid("the bundle would pass 4 GiB, and its zip directory has no room for that");
  return resized;
}

} // namespace tac::tflite
