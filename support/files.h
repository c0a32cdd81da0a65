#pragma once

#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <vector>

namespace tac {

/// Maps a file into memory; "-" is standard input.
absl::StatusOr<std::unique_ptr<llvm::MemoryBuffer>> mapFile(const std::string &path);

/// Reads a plain or gzipped file of at most 1 GiB; "-" is standard input.
absl::StatusOr<std::string> readTextFile(const std::string &path);

/// Fails if writing `output` would replace one of `inputs`. "-" is standard output and input.
absl::Status checkNotAnInput(const std::string &output, llvm::ArrayRef<std::string> inputs);

/// Raises the limit on open files as far as the process may.
void allowManyOpenFiles();

/// Produces the contents of one file.
using ContentWriter = llvm::function_ref<absl::Status(llvm::raw_ostream &)>;

/// Output files that appear whole, and only on `commit`. Until then they have no name, so neither
/// an error nor a kill leaves anything behind.
class StagedFiles {
public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles &) = delete;
  StagedFiles &operator=(const StagedFiles &) = delete;
  ~StagedFiles();

  /// Standard output ("-"), pipes and devices cannot be staged, and are written at once.
  /// Missing folders above `path` are made on commit.
  absl::Status add(const std::string &path, ContentWriter writer);

  /// Gives the files their names, in the order added.
  absl::Status commit();

private:
  struct File {
    std::string path;
    int descriptor = -1;
    /// Set while the file has a name that is not yet its own.
    std::string temporaryPath;
  };

  static absl::Status open(File &file);
  static absl::Status nameTemporarily(File &file);

  std::vector<File> files;
};

} // namespace tac
