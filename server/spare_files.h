#pragma once

#include "server/scratch_file.h"

#include <deque>
#include <mutex>

namespace tac {

/// A few small scratch files that are done with. To write over one takes a fraction of the time
/// that a new file's inode and pages take to make and to free. Many threads may use it.
class SpareFiles {
public:
  static SpareFiles &onDisk();
  static SpareFiles &inMemory();

  /// A file to write about `size` bytes to, from its start. It may hold older bytes, so call
  /// `endHere` on it before it is read.
  absl::StatusOr<ScratchFile> take(uint64_t size);
  /// Nothing else may be using the file.
  void give(ScratchFile file);

private:
  using Maker = absl::StatusOr<ScratchFile> (*)();
  SpareFiles(Maker make, size_t most) : make(make), most(most) {}

  Maker make;
  size_t most;
  std::mutex mutex;
  /// With their sizes, the oldest first.
  std::deque<std::pair<uint64_t, ScratchFile>> spares;
};

} // namespace tac
