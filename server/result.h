#pragma once

#include "worker/scratch_file.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <tac/v1/service.pb.h>

namespace tac {

/// All that one job gives, as a file of records: a worker writes it, the caches keep it, and calls
/// send each record as one message.
///
/// Many threads may read one at once. Nothing in the file is trusted.
class Result {
public:
  /// Gets each message, and whether it is the last.
  using Reader = llvm::function_ref<absl::Status(const v1::PartitionResponse &, bool)>;

  static absl::StatusOr<std::shared_ptr<const Result>> open(ScratchFile file);

  /// Reads the whole file, to compare it with its checksum.
  bool isIntact() const;

  absl::Status read(Reader reader) const;

  const ScratchFile &file() const { return storage; }
  uint64_t size() const { return bytes; }
  const std::string &checksum() const { return storedChecksum; }

private:
  ScratchFile storage;
  uint64_t bytes = 0;
  std::string storedChecksum;
};

using SharedResult = std::shared_ptr<const Result>;

} // namespace tac
