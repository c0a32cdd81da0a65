#include "server/scratch_space.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <climits>
#include <fcntl.h>
#include <sys/resource.h>

namespace tac {

int descriptorLimit() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return std::min<rlim_t>(limit.rlim_cur, INT_MAX);
}

uint64_t freeScratchBytes() {
  llvm::SmallString<128> path;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, path);
  const llvm::ErrorOr<llvm::sys::fs::space_info> space = llvm::sys::fs::disk_space(path);
  // A tmpfs without a limit reports no blocks at all.
  return space && space->capacity > 0 ? space->available : UINT64_MAX;
}

int ScratchSpace::resultCeiling() const {
  // A worker has a socket, and a second one while it starts.
  constexpr int64_t forMonitoring = 32;
  const int limit = descriptorLimit();
  return limit - std::min(int64_t{limit} / 4, (2 * jobs) + redisConnections + forMonitoring);
}

int ScratchSpace::uploadCeiling() const {
  const int ceiling = resultCeiling();
  return ceiling - std::min(int64_t{ceiling} / 4, 2 * jobs);
}

bool ScratchSpace::moveBelow(int ceiling, Descriptor &descriptor) const {
  while (descriptor.get() >= ceiling) {
    const bool hasEvicted = evictOne();
    if (Descriptor copy(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, 0));
        copy.get() >= 0 && copy.get() < descriptor.get())
      descriptor = std::move(copy);
    if (!hasEvicted)
      break;
  }
  return descriptor.get() < ceiling;
}

absl::StatusOr<ScratchFile> ScratchSpace::create(absl::StatusOr<ScratchFile> (*make)(),
                                                 int ceiling) const {
  absl::StatusOr<ScratchFile> file = make();
  while (kindOf(file.status()) == ErrorKind::OutOfRoom && evictOne())
    file = make();
  TAC_RETURN_IF_ERROR(file.status());
  Descriptor descriptor = std::move(*file).release();
  if (!moveBelow(ceiling, descriptor))
    return absl::UnavailableError(
        text("the server is busy: it is near its limit of {0} open files", descriptorLimit()));
  return ScratchFile(std::move(descriptor));
}

absl::StatusOr<ScratchFile> ScratchSpace::createFile() const {
  return create(ScratchFile::create, uploadCeiling());
}

absl::StatusOr<ScratchFile> ScratchSpace::createFileInMemory() const {
  return create(ScratchFile::createInMemory, uploadCeiling());
}

absl::StatusOr<ScratchFile> ScratchSpace::createResultFile() const {
  return create(ScratchFile::create, resultCeiling());
}

absl::Status ScratchSpace::write(const ScratchFile &file,
                                 llvm::function_ref<absl::Status()> writer) const {
  const uint64_t start = file.size();
  while (true) {
    absl::Status status = writer();
    // Freeing as much again as the file has taken keeps the attempts few.
    if (kindOf(status) != ErrorKind::OutOfRoom || !evict(file.size()))
      return status;
    TAC_RETURN_IF_ERROR(file.truncate(start));
  }
}

absl::Status ScratchSpace::append(const ScratchFile &file, llvm::StringRef bytes) const {
  return write(file, [&] { return file.append(bytes); });
}

bool ScratchSpace::admitConnection(Descriptor &socket) const {
  return moveBelow(uploadCeiling() / 4 * 3, socket);
}

} // namespace tac
