#pragma once

#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>

namespace tac {

template <typename Plain>
llvm::MutableArrayRef<char> bytesOf(Plain &value) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  return {reinterpret_cast<char *>(&value), sizeof value};
}

/// Closes a file descriptor at the end of its life.
class Descriptor {
public:
  explicit Descriptor(int number = -1) : number(number) {}
  Descriptor(Descriptor &&other) noexcept : number(std::exchange(other.number, -1)) {}
  Descriptor &operator=(Descriptor other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~Descriptor();

  int get() const { return number; }
  /// The caller closes it.
  int release() { return std::exchange(number, -1); }

private:
  int number;
};

/// A file in TMPDIR that has no name, so not even a kill leaves it behind. Errors are UNAVAILABLE:
/// another replica may have room.
class ScratchFile {
public:
  static absl::StatusOr<ScratchFile> create();
  /// Several times quicker to make and to close, for what is small and short-lived.
  static absl::StatusOr<ScratchFile> createInMemory();
  explicit ScratchFile(Descriptor file = Descriptor()) : file(std::move(file)) {}

  absl::Status append(llvm::StringRef bytes) const;
  /// Fills all of `bytes`. Many threads may read at once.
  absl::Status read(uint64_t offset, llvm::MutableArrayRef<char> bytes) const;
  uint64_t size() const;
  /// The next `append` goes to the new end.
  absl::Status truncate(uint64_t size) const;
  int descriptor() const { return file.get(); }
  Descriptor release() && { return std::move(file); }

private:
  Descriptor file;
};

/// The bytes of a file, without a copy.
class Mapping {
public:
  static absl::StatusOr<Mapping> of(const ScratchFile &file);
  llvm::StringRef bytes() const { return {start.get(), start.get_deleter().size}; }

private:
  struct Unmap {
    void operator()(char *start) const;
    size_t size;
  };
  std::unique_ptr<char, Unmap> start;
};

} // namespace tac
