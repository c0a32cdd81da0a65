#include "support/files.h"

#include "support/text.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Signals.h>

#include <fcntl.h>
#include <filesystem>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

namespace tac {
namespace {

namespace fs = std::filesystem;

std::error_code lastError() { return {errno, std::generic_category()}; }

absl::Status cannotRead(llvm::StringRef path, std::error_code error) {
  return absl::NotFoundError(text("cannot read {0}: {1}", quote(path), error.message()));
}

absl::Status cannotWrite(llvm::StringRef path, std::error_code error) {
  return absl::DataLossError(text("cannot write {0}: {1}", quote(path), error.message()));
}

absl::Status fill(llvm::raw_fd_ostream &stream, llvm::StringRef path, ContentWriter writer) {
  stream.SetBufferSize(size_t{1} << 16);
  const absl::Status status = writer(stream);
  stream.flush();
  const std::error_code error = stream.error();
  stream.clear_error();
  return error ? cannotWrite(path, error) : status;
}

fs::path nearestFolderAbove(const fs::path &path) {
  std::error_code ignored;
  fs::path folder = path.parent_path();
  while (!fs::exists(folder, ignored) && folder.has_relative_path())
    folder = folder.parent_path();
  return folder;
}

constexpr const char *temporaryName = ".tac-%%%%%%%%%%%%";

} // namespace

absl::StatusOr<std::unique_ptr<llvm::MemoryBuffer>> mapFile(const std::string &path) {
  auto buffer =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false, llvm::Align(4096));
  if (!buffer)
    return cannotRead(path, buffer.getError());
  return std::move(*buffer);
}

absl::StatusOr<std::string> readTextFile(const std::string &path) {
  constexpr size_t largest = size_t{1} << 30;
  gzFile file = path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb");
  if (!file)
    return cannotRead(path, lastError());
  const llvm::scope_exit closeFile([&] { gzclose(file); });

  std::string contents;
  std::array<char, 1 << 16> chunk{};
  for (int size = 0; (size = gzread(file, chunk.data(), chunk.size())) > 0;) {
    contents.append(chunk.data(), size);
    if (contents.size() > largest)
      return absl::ResourceExhaustedError(text("{0} is over the limit of 1 GiB", quote(path)));
  }
  int code = Z_OK;
  const char *reason = gzerror(file, &code);
  if (code != Z_OK)
    return invalid("cannot read {0}", printable(reason));
  return contents;
}

absl::Status checkNotAnInput(const std::string &output, llvm::ArrayRef<std::string> inputs) {
  for (const std::string &input : inputs)
    if (output != "-" && llvm::sys::fs::equivalent(output, input == "-" ? "/dev/stdin" : input) &&
        llvm::sys::fs::is_regular_file(output))
      return invalid("{0} is an input, and would be overwritten", quote(output));
  return absl::OkStatus();
}

void allowManyOpenFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

StagedFiles::~StagedFiles() {
  for (const File &file : files) {
    if (file.descriptor >= 0)
      close(file.descriptor);
    if (!file.temporaryPath.empty())
      unlink(file.temporaryPath.c_str());
  }
}

absl::Status StagedFiles::open(File &file) {
  const fs::path folder = nearestFolderAbove(file.path);
  file.descriptor = ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (file.descriptor >= 0)
    return absl::OkStatus();
  if (errno != EOPNOTSUPP)
    return cannotWrite(file.path, lastError());

  // Network file systems have no unnamed files.
  llvm::SmallString<128> path;
  if (const std::error_code error =
          llvm::sys::fs::createUniqueFile((folder / temporaryName).string(), file.descriptor, path))
    return cannotWrite(file.path, error);
  file.temporaryPath = path.str();
  llvm::sys::RemoveFileOnSignal(path);
  return absl::OkStatus();
}

absl::Status StagedFiles::add(const std::string &path, ContentWriter writer) {
  std::error_code error;
  const fs::file_status existing = fs::status(path, error);
  if (path == "-" || (fs::exists(existing) && !fs::is_regular_file(existing))) {
    llvm::raw_fd_ostream stream(path, error);
    return error ? cannotWrite(path, error) : fill(stream, path, writer);
  }

  // A split model stages one open file for each partition.
  if (files.size() == 1)
    allowManyOpenFiles();
  // Write through a symbolic link rather than replace it.
  File &file = files.emplace_back(File{.path = fs::weakly_canonical(fs::absolute(path), error)});
  if (error)
    return cannotWrite(path, error);
  TAC_RETURN_IF_ERROR(open(file));
  if (fs::exists(existing))
    std::ignore = llvm::sys::fs::setPermissions(
        file.descriptor, static_cast<llvm::sys::fs::perms>(existing.permissions()));
  llvm::raw_fd_ostream stream(file.descriptor, /*shouldClose=*/false);
  return fill(stream, path, writer);
}

absl::Status StagedFiles::nameTemporarily(File &file) {
  const fs::path folder = fs::path(file.path).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    return cannotWrite(file.path, error);
  if (file.temporaryPath.empty()) {
    llvm::SmallString<32> name;
    llvm::sys::fs::createUniquePath(temporaryName, name, /*MakeAbsolute=*/false);
    const std::string path = folder / name.c_str();
    const std::string unnamed = text("/proc/self/fd/{0}", file.descriptor);
    if (linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0)
      return cannotWrite(file.path, lastError());
    file.temporaryPath = path;
  }
  if (close(std::exchange(file.descriptor, -1)) != 0)
    return cannotWrite(file.path, lastError());
  return absl::OkStatus();
}

absl::Status StagedFiles::commit() {
  // All that can fail for want of space comes before the first file is replaced.
  for (File &file : files)
    TAC_RETURN_IF_ERROR(nameTemporarily(file));
  for (File &file : files) {
    if (rename(file.temporaryPath.c_str(), file.path.c_str()) != 0)
      return cannotWrite(file.path, lastError());
    file.temporaryPath.clear();
  }
  files.clear();
  return absl::OkStatus();
}

} // namespace tac
