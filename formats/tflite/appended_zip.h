#pragma once

// Label files and vocabularies travel in a zip archive at the end of a model. Its directory holds
// offsets from the start of the file, so they change when the model before it changes size.

#include "support/status.h"

#include <optional>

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

} // namespace tac::tflite
