#pragma once

#include "worker/scratch_file.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>

namespace tac {

/// How many descriptors this process may have open.
int descriptorLimit();

/// The space that is free in TMPDIR.
uint64_t freeScratchBytes();

/// The connections to Redis that look-ups share.
constexpr int redisConnections = 16;

/// Hands out descriptors and disk space, and takes them back from the caches when either runs low.
///
/// The kernel always gives the lowest descriptor that is free, so a high number shows that all
/// lower ones are taken. Each kind of use has a ceiling on that number: the lowest is for
/// connections, the next for uploads, and the highest for results. What lies above is left for
/// workers, Redis and the metrics. Many threads may use it.
class ScratchSpace {
public:
  /// Lets go of at least one cached result, and of this many bytes. False if there is none.
  using Evict = std::function<bool(uint64_t)>;

  ScratchSpace(unsigned jobs, Evict evict) : jobs(jobs), evict(std::move(evict)) {}

  /// These are UNAVAILABLE if calls hold all descriptors that they may.
  absl::StatusOr<ScratchFile> createFile() const;
  absl::StatusOr<ScratchFile> createFileInMemory() const;

  /// For a job that has a worker. It may go past the ceiling for uploads, so that a server that is
  /// full of them can still finish its work.
  absl::StatusOr<ScratchFile> createResultFile() const;

  /// Calls `writer`, which appends to `file`. If the disk fills, this evicts and calls it again.
  absl::Status write(const ScratchFile &file, llvm::function_ref<absl::Status()> writer) const;
  absl::Status append(const ScratchFile &file, llvm::StringRef bytes) const;

  /// Whether there is room for this connection. It may get another number.
  bool admitConnection(Descriptor &socket) const;

  /// Frees a descriptor, if a cache holds one.
  bool evictOne() const { return evict(0); }

private:
  int resultCeiling() const;
  int uploadCeiling() const;
  bool moveBelow(int ceiling, Descriptor &descriptor) const;
  absl::StatusOr<ScratchFile> create(absl::StatusOr<ScratchFile> (*make)(), int ceiling) const;

  int64_t jobs;
  Evict evict;
};

} // namespace tac
