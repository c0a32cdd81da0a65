#include "worker/scratch_file.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/Errno.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

namespace tac {
namespace {

absl::Status cannot(const char *verb, int error = errno) {
  const absl::Status status = absl::UnavailableError(
      text("cannot {0} a temporary file: {1}", verb, llvm::sys::StrError(error)));
  const bool isOutOfRoom = llvm::is_contained({EDQUOT, EMFILE, ENFILE, ENOSPC}, error);
  return isOutOfRoom ? withKind(ErrorKind::OutOfRoom, status) : status;
}

} // namespace

Descriptor::~Descriptor() {
  if (number >= 0)
    close(number);
}

absl::StatusOr<ScratchFile> ScratchFile::create() {
  llvm::SmallString<128> path;
  llvm::sys::path::system_temp_directory(/*erasedOnReboot=*/true, path);
  int number = open(path.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
  if (number >= 0)
    return ScratchFile(Descriptor(number));
  // Network file systems have no unnamed files.
  path.clear();
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("tac", "", number, path))
    return cannot("make", error.value());
  unlink(path.c_str());
  return ScratchFile(Descriptor(number));
}

absl::StatusOr<ScratchFile> ScratchFile::createInMemory() {
  const int number = memfd_create("tac", MFD_CLOEXEC);
  if (number < 0)
    return cannot("make");
  return ScratchFile(Descriptor(number));
}

absl::Status ScratchFile::append(llvm::StringRef bytes) const {
  while (!bytes.empty()) {
    const ssize_t count =
        llvm::sys::RetryAfterSignal(-1, write, file.get(), bytes.bytes_begin(), bytes.size());
    if (count < 0)
      return cannot("write");
    bytes = bytes.drop_front(count);
  }
  return absl::OkStatus();
}

absl::Status ScratchFile::read(uint64_t offset, llvm::MutableArrayRef<char> bytes) const {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count = llvm::sys::RetryAfterSignal(-1, pread, file.get(), &bytes[done],
                                                      bytes.size() - done, offset + done);
    if (count <= 0)
      return cannot("read", count == 0 ? ENODATA : errno);
    done += count;
  }
  return absl::OkStatus();
}

uint64_t ScratchFile::size() const {
  // Not fstat, which libc turns into a call that takes a path, and that a worker may not make.
  return std::max<off_t>(0, lseek(file.get(), 0, SEEK_END));
}

absl::Status ScratchFile::truncate(uint64_t size) const {
  if (ftruncate(file.get(), size) != 0 || lseek(file.get(), 0, SEEK_END) < 0)
    return cannot("write");
  return absl::OkStatus();
}

absl::StatusOr<Mapping> Mapping::of(const ScratchFile &file) {
  Mapping mapping;
  const size_t size = file.size();
  if (size == 0)
    return mapping;
  void *start = mmap(nullptr, size, PROT_READ, MAP_SHARED, file.descriptor(), 0);
  if (start == MAP_FAILED)
    return cannot("map");
  mapping.start = {static_cast<char *>(start), {size}};
  return mapping;
}

void Mapping::Unmap::operator()(char *start) const { munmap(start, size); }

} // namespace tac
