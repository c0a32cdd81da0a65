#pragma once

// Label files and vocabularies travel in a zip archive at the end of a model. Its directory holds
// offsets from the start of the file, so they change when the model before it changes size. A
// .task bundle is such an archive too.

#include "support/status.h"

#include <optional>
#include <vector>

namespace tac::tflite {

/// The archive at the end of `tail`, from its first entry on; empty if there is none.
absl::StatusOr<llvm::StringRef> findZip(llvm::StringRef tail);

/// An archive in two parts: the entries, which are never copied, and the patched directory.
struct MovedZip {
  llvm::StringRef entries;
  std::string directory;
};

/// Makes the offsets of `archive` right for it to start at `position` in a file.
absl::StatusOr<MovedZip> moveZip(llvm::StringRef archive, uint64_t position);

struct ZipEntry {
  llvm::StringRef name;
  llvm::StringRef data;
  bool isCompressed = false;
};

/// In the order of the archive's directory.
absl::StatusOr<std::vector<ZipEntry>> zipEntries(llvm::StringRef archive);

/// An archive around the new data of one entry, which goes between `header` and `after`.
struct ResizedZip {
  llvm::StringRef before;
  std::string header;
  llvm::StringRef after;
  std::string directory;
};

/// For an entry of `zipEntries` that is not compressed. `padding` unused bytes follow its data.
absl::StatusOr<ResizedZip> resizeZipEntry(llvm::StringRef archive, size_t index, uint64_t size,
                                          uint32_t crc32, uint64_t padding);

} // namespace tac::tflite
