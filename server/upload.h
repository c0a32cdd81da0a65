#pragma once

#include "client/protocol.h"
#include "server/options.h"
#include "server/scratch_file.h"

#include <optional>

namespace tac {

/// A model that arrives in chunks. It goes to an unnamed file, so its size costs no memory.
class Upload {
public:
  static constexpr uint64_t mostBytes = defaultModelBytes;

  explicit Upload(uint64_t limit = mostBytes) : limit(limit) {}

  /// RESOURCE_EXHAUSTED if a model of this size would be refused.
  absl::Status checkSize(uint64_t bytes) const;

  absl::Status append(llvm::StringRef chunk);

  /// All that was appended. Valid as long as this is.
  absl::StatusOr<llvm::StringRef> bytes();

  /// Append nothing after this.
  const v1::Digest &digest();

  uint64_t size() const { return received; }
  bool isTflite() const;
  /// Open once `append` has been called.
  const ScratchFile &file() const { return storage; }

private:
  uint64_t limit;
  uint64_t received = 0;
  ScratchFile storage;
  Digester digester;
  std::optional<v1::Digest> finalDigest;
  std::string head;
  Mapping mapping;
};

} // namespace tac
