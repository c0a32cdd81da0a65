#include "support/deferred_signals.h"
#include "support/files.h"
#include "support/text.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>

#include <fcntl.h>
#include <filesystem>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

namespace tac {
namespace {

namespace fs = std::filesystem;

/// An unnamed file exists only while it is open. Outputs beyond this many share one spool file, at
/// the cost of a second copy.
constexpr size_t mostOpenFiles = 12;
constexpr const char *temporaryName = ".tac-%%%%%%%%%%%%";

std::error_code lastError() { return {errno, std::generic_category()}; }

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

/// -1 on failure. Network file systems have no unnamed files.
int openUnnamed(const fs::path &folder) {
  return open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
}

std::error_code openHidden(const fs::path &folder, int &descriptor, std::string &path) {
  llvm::SmallString<128> chosen;
  const std::error_code error =
      llvm::sys::fs::createUniqueFile((folder / temporaryName).string(), descriptor, chosen);
  path = error ? "" : chosen.str();
  return error;
}

bool giveName(int descriptor, const std::string &path) {
  return linkat(AT_FDCWD, text("/proc/self/fd/{0}", descriptor).c_str(), AT_FDCWD, path.c_str(),
                AT_SYMLINK_FOLLOW) == 0;
}

} // namespace

absl::Status checkNotAnInput(const std::string &output, llvm::ArrayRef<std::string> inputs) {
  for (const std::string &input : inputs)
    if (output != "-" && llvm::sys::fs::equivalent(output, input == "-" ? "/dev/stdin" : input) &&
        llvm::sys::fs::is_regular_file(output))
      return invalid("{0} is an input, and would be overwritten", quote(output));
  return absl::OkStatus();
}

absl::StatusOr<std::string> resolveOutputPath(const std::string &path) {
  constexpr int mostLinks = 40;
  std::error_code error;
  std::vector<fs::path> pending;
  const auto push = [&](const fs::path &parts) {
    pending.insert(pending.end(), std::reverse_iterator(parts.end()),
                   std::reverse_iterator(parts.begin()));
  };
  push(fs::absolute(path, error));
  fs::path resolved;
  for (int links = 0; !error && !pending.empty();) {
    const fs::path part = std::move(pending.back());
    pending.pop_back();
    if (part == "..") {
      resolved = resolved.parent_path();
    } else if (std::error_code ignored; fs::is_symlink(resolved / part, ignored)) {
      push(fs::read_symlink(resolved / part, error));
      if (++links > mostLinks)
        error = make_error_code(std::errc::too_many_symbolic_link_levels);
    } else if (part != "." && !part.empty()) {
      resolved /= part;
    }
  }
  if (error)
    return cannotWrite(path, error);
  return resolved;
}

void allowManyOpenFiles() {
  rlimit limit{};
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
}

class StagedFiles::Staging {
public:
  Staging() = default;
  Staging(const Staging &) = delete;
  Staging &operator=(const Staging &) = delete;

  ~Staging() {
    for (const File &file : files) {
      if (file.descriptor >= 0)
        close(file.descriptor);
      if (!file.currentPath.empty())
        unlink(file.currentPath.c_str());
    }
    if (spool >= 0)
      close(spool);
  }

  absl::Status add(const std::string &path, const fs::file_status &existing, ContentWriter writer) {
    TAC_ASSIGN_OR_RETURN(std::string resolved, resolveOutputPath(path));
    if (path.ends_with('/'))
      return cannotWrite(path, make_error_code(std::errc::is_a_directory));
    if (!paths.insert(resolved).second)
      return invalid("two outputs would go to {0}", quote(path));
    File &file = files.emplace_back(File{.path = std::move(resolved), .replaced = existing});
    const fs::path folder = nearestFolderAbove(file.path);
    if (files.size() <= mostOpenFiles)
      file.descriptor = openUnnamed(folder);
    if (file.descriptor >= 0) {
      llvm::raw_fd_ostream stream(file.descriptor, /*shouldClose=*/false);
      return fill(stream, path, writer);
    }

    if (const std::error_code error = spool < 0 ? openSpool(folder) : std::error_code())
      return cannotWrite(path, error);
    file.spoolStart = lseek(spool, 0, SEEK_CUR);
    llvm::raw_fd_ostream stream(spool, /*shouldClose=*/false);
    TAC_RETURN_IF_ERROR(fill(stream, path, writer));
    file.spoolEnd = lseek(spool, 0, SEEK_CUR);
    return absl::OkStatus();
  }

  absl::Status commit() {
    // All that can fail for want of space comes before the first file is replaced.
    for (File &file : files)
      if (const std::error_code error = putInFolder(file))
        return cannotWrite(file.path, error);
    for (File &file : files) {
      if (rename(file.currentPath.c_str(), file.path.c_str()) != 0)
        return cannotWrite(file.path, lastError());
      file.currentPath.clear();
    }
    return absl::OkStatus();
  }

private:
  struct File {
    std::string path;
    fs::file_status replaced;
    /// Of an unnamed file. Without one, the contents are in the spool.
    int descriptor = -1;
    off_t spoolStart = 0;
    off_t spoolEnd = 0;
    /// The name to remove if the commit fails: a hidden one, or `path` if it replaced nothing.
    std::string currentPath;
  };

  std::error_code openSpool(const fs::path &folder) {
    const DeferredSignals deferred;
    std::string path;
    const std::error_code error = openHidden(folder, spool, path);
    return error ? error : llvm::sys::fs::remove(path);
  }

  std::error_code copyFromSpool(File &file, const fs::path &folder) const {
    file.descriptor = openUnnamed(folder);
    if (file.descriptor < 0)
      if (const std::error_code error = openHidden(folder, file.descriptor, file.currentPath))
        return error;
    for (off_t next = file.spoolStart; next < file.spoolEnd;)
      if (sendfile(file.descriptor, spool, &next, file.spoolEnd - next) <= 0)
        return lastError();
    // Gives the space back, where the file system can.
    fallocate(spool, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, file.spoolStart,
              file.spoolEnd - file.spoolStart);
    return {};
  }

  std::error_code putInFolder(File &file) const {
    const fs::path folder = fs::path(file.path).parent_path();
    std::error_code error;
    fs::create_directories(folder, error);
    if (!error && file.descriptor < 0)
      error = copyFromSpool(file, folder);
    if (error)
      return error;
    if (fs::exists(file.replaced))
      std::ignore = llvm::sys::fs::setPermissions(
          file.descriptor, static_cast<llvm::sys::fs::perms>(file.replaced.permissions()));

    // Only a file that replaces another needs a hidden name, which SIGKILL could leave behind.
    if (file.currentPath.empty() && giveName(file.descriptor, file.path))
      file.currentPath = file.path;
    if (file.currentPath.empty()) {
      llvm::SmallString<32> name;
      llvm::sys::fs::createUniquePath(temporaryName, name, /*MakeAbsolute=*/false);
      if (!giveName(file.descriptor, folder / name.c_str()))
        return lastError();
      file.currentPath = folder / name.c_str();
    }
    return close(std::exchange(file.descriptor, -1)) == 0 ? std::error_code() : lastError();
  }

  std::vector<File> files;
  llvm::StringSet<> paths;
  int spool = -1;
};

StagedFiles::StagedFiles() : staging(std::make_unique<Staging>()) {}

StagedFiles::~StagedFiles() = default;

absl::Status StagedFiles::add(const std::string &path, ContentWriter writer) {
  std::error_code error;
  const fs::file_status existing = fs::status(path, error);
  if (path != "-" && (!fs::exists(existing) || fs::is_regular_file(existing)))
    return staging->add(path, existing, writer);
  llvm::raw_fd_ostream stream(path, error);
  return error ? cannotWrite(path, error) : fill(stream, path, writer);
}

absl::Status StagedFiles::commit() {
  const DeferredSignals deferred;
  // Taking the old state away cleans up after a failure while the signals still wait.
  return std::exchange(staging, std::make_unique<Staging>())->commit();
}

} // namespace tac
