#pragma once

#include "client/protocol.h"
#include "server/options.h"
#include "server/scratch_space.h"

#include <optional>

namespace tac {

/// A model that arrives in chunks. Past 1 MiB it goes to an unnamed file, so its size costs no
/// memory.
class Upload {
public:
  /// `expected` is the size that the client has stated, if any.
  Upload(const ScratchSpace &space, uint64_t limit, uint64_t expected)
      : space(space), limit(limit), expected(expected) {}

  /// RESOURCE_EXHAUSTED if a model of this size would be refused.
  absl::Status checkSize(uint64_t bytes) const;

  absl::Status append(llvm::StringRef chunk);

  /// Append nothing after this.
  const v1::Digest &digest();

  uint64_t size() const { return received; }
  /// Enough of the first bytes to tell the format.
  llvm::StringRef head() const { return firstBytes; }
  /// Open once `append` has been called.
  const ScratchFile &file() const { return storage; }

private:
  absl::Status makeRoom(uint64_t size);

  const ScratchSpace &space;
  uint64_t limit;
  uint64_t expected;
  bool isOnDisk = false;
  uint64_t received = 0;
  ScratchFile storage;
  Digester digester;
  std::optional<v1::Digest> finalDigest;
  std::string firstBytes;
};

} // namespace tac
