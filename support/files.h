#pragma once

#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/raw_ostream.h>

#include <memory>
#include <optional>
#include <vector>

namespace tac {

/// An input file in memory. Its bytes follow the file, which another program may change.
class MappedFile : public llvm::MemoryBuffer {
public:
  /// Fails if the file was overwritten or truncated after it was mapped. Call this once the bytes
  /// have been used, and before trusting either the result or an error about them.
  virtual absl::Status checkUnchanged() const = 0;
};

/// Maps a file into memory; "-" is standard input. What is cut off the file later reads as zeros.
/// If the program crashes while a mapped file has changed, it says so and exits with status 1.
absl::StatusOr<std::unique_ptr<MappedFile>> mapFile(const std::string &path);

/// Reads a plain or gzipped file of at most 1 GiB; "-" is standard input.
absl::StatusOr<std::string> readTextFile(const std::string &path);

/// Fails if writing `output` would replace one of `inputs`. "-" is standard output and input.
absl::Status checkNotAnInput(const std::string &output, llvm::ArrayRef<std::string> inputs);

/// The absolute path that writing to `path` would reach. It follows every symbolic link, also one
/// whose target does not exist yet.
absl::StatusOr<std::string> resolveOutputPath(const std::string &path);

/// Raises the limit on open files as far as the process may.
void allowManyOpenFiles();

/// Produces the contents of one file.
using ContentWriter = llvm::function_ref<absl::Status(llvm::raw_ostream &)>;

/// Output files that appear whole, and only on `commit`. Until then they have no name, so neither
/// an error nor a kill leaves anything behind. Any number of them needs only a few descriptors.
class StagedFiles {
public:
  StagedFiles();
  ~StagedFiles();

  /// Standard output ("-"), pipes and devices cannot be staged, and are written at once.
  /// Missing folders above `path` are made on commit.
  absl::Status add(const std::string &path, ContentWriter writer);

  /// Gives the files their names, in the order added. A request to end the program, such as
  /// Ctrl-C, takes effect when this has finished.
  absl::Status commit();

private:
  class Staging;
  std::unique_ptr<Staging> staging;
};

} // namespace tac
