#include "support/files.h"
#include "support/text.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace tac {
namespace {

using FileStatus = struct stat;
using SignalAction = struct sigaction;

bool operator==(const timespec &a, const timespec &b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

class WatchedFile final : public MappedFile {
public:
  /// `original` is the file's status before it was read. A stream has none, as it is read whole.
  WatchedFile(std::unique_ptr<llvm::MemoryBuffer> contents, std::string path,
              std::optional<FileStatus> original);
  ~WatchedFile() override;

  BufferKind getBufferKind() const override { return contents->getBufferKind(); }
  llvm::StringRef getBufferIdentifier() const override { return path; }

  absl::Status checkUnchanged() const override {
    return hasChanged() ? absl::DataLossError(complaint) : absl::OkStatus();
  }

  /// Safe in a signal handler.
  bool hasChanged() const {
    FileStatus now{};
    // A file that was renamed, deleted or replaced by another keeps the bytes that were mapped.
    if (wasTruncated || !original || stat(path.c_str(), &now) != 0 ||
        now.st_dev != original->st_dev || now.st_ino != original->st_ino)
      return wasTruncated;
    // `cp -p` can leave the modification time as it was, but not the time of the status change.
    const bool onlyStatusChanged =
        now.st_nlink != original->st_nlink || now.st_mode != original->st_mode;
    return now.st_size != original->st_size || now.st_mtim != original->st_mtim ||
           (now.st_ctim != original->st_ctim && !onlyStatusChanged);
  }

  /// If `address` is in this file, puts zeros in the place of all its bytes. Safe in a signal
  /// handler.
  bool replaceByZerosIfAt(const void *address) {
    if (getBufferKind() != MemoryBuffer_MMap || address < getBufferStart() ||
        address >= getBufferEnd())
      return false;
    wasTruncated = true;
    return mmap(const_cast<char *>(getBufferStart()), getBufferSize(), PROT_READ,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != MAP_FAILED;
  }

  const std::string complaint;

private:
  std::unique_ptr<llvm::MemoryBuffer> contents;
  std::string path;
  std::optional<FileStatus> original;
  std::atomic<bool> wasTruncated = false;
};

/// The files that are mapped now. A signal handler reads the list, so its lock is a spin lock.
class Registry {
public:
  void lock() {
    while (isLocked.test_and_set(std::memory_order_acquire))
      sched_yield();
  }
  void unlock() { isLocked.clear(std::memory_order_release); }

  std::vector<WatchedFile *> files;

private:
  std::atomic_flag isLocked;
};

constinit Registry registry;
std::array<SignalAction, NSIG> earlierActions;

/// Reading past the end of a truncated file raises SIGBUS. A file that changes after it was
/// verified can also lead the reader anywhere, so a crash is then the file's fault.
void onFatalSignal(int signal, siginfo_t *info, void * /*context*/) {
  const std::scoped_lock lock(registry);
  for (WatchedFile *file : registry.files)
    if (signal == SIGBUS && file->replaceByZerosIfAt(info->si_addr))
      return;
  for (const WatchedFile *file : registry.files)
    if (file->hasChanged()) {
      for (const llvm::StringRef part : {"error: ", file->complaint.c_str(), "\n"})
        std::ignore = write(STDERR_FILENO, part.data(), part.size());
      _exit(EXIT_FAILURE);
    }
  sigaction(signal, &earlierActions[signal], nullptr);
  // A fault happens again on return, but a signal that was sent does not.
  if (info->si_code <= 0)
    std::ignore = raise(signal);
}

void handleFatalSignals() {
  SignalAction action{};
  action.sa_sigaction = onFatalSignal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
    sigaction(signal, &action, &earlierActions[signal]);
}

WatchedFile::WatchedFile(std::unique_ptr<llvm::MemoryBuffer> contents, std::string path,
                         std::optional<FileStatus> original)
    : complaint(text("{0} changed while it was being read; run again once it is fully written",
                     quote(path))),
      contents(std::move(contents)), path(std::move(path)), original(original) {
  init(this->contents->getBufferStart(), this->contents->getBufferEnd(),
       /*RequiresNullTerminator=*/false);
  static std::once_flag once;
  std::call_once(once, handleFatalSignals);
  const std::scoped_lock lock(registry);
  registry.files.push_back(this);
}

WatchedFile::~WatchedFile() {
  const std::scoped_lock lock(registry);
  std::erase(registry.files, this);
}

} // namespace

absl::StatusOr<std::unique_ptr<MappedFile>> mapFile(const std::string &path) {
  FileStatus status{};
  const bool isRegular = path != "-" && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  auto contents =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false, llvm::Align(4096));
  if (!contents)
    return absl::NotFoundError(
        text("cannot read {0}: {1}", quote(path), contents.getError().message()));
  return std::make_unique<WatchedFile>(std::move(*contents), path,
                                       isRegular ? std::optional(status) : std::nullopt);
}

} // namespace tac
