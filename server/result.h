#pragma once

// All that one job gives, in one file: a worker writes it, the caches keep it, and calls send it.
//
// The file is a list of records, and then a checksum of them. A record is one message of the
// answer: a byte for its kind, four for its size, and at most 1 MiB.

#include "partitioner/job_limits.h"
#include "server/scratch_file.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <tac/v1/service.pb.h>

#include <functional>

namespace tac {

class WarmContext;

/// Runs the job into `output`, from its start.
absl::Status writeResult(const v1::Job &job, const ScratchFile &model, const JobLimits &limits,
                         const ScratchFile &output, const std::function<bool()> &isCancelled = {},
                         WarmContext *warm = nullptr);

/// Many threads may read one at once. Nothing in the file is trusted.
class Result {
public:
  /// Gets each message, and whether it is the last.
  using Reader = llvm::function_ref<absl::Status(const v1::PartitionResponse &, bool)>;

  static absl::StatusOr<std::shared_ptr<const Result>> open(ScratchFile file);

  ~Result();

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
