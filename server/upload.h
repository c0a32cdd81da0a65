#pragma once

#include "support/status.h"

#include <llvm/Support/MemoryBuffer.h>

namespace tac {

/// A model that arrives in chunks. It goes to an unnamed file, so its size costs no memory.
class Upload {
public:
  static constexpr uint64_t mostBytes = uint64_t{16} << 30;

  Upload() = default;
  Upload(const Upload &) = delete;
  Upload &operator=(const Upload &) = delete;
  ~Upload();

  absl::Status append(llvm::StringRef chunk);

  /// All that was appended. Valid as long as this is.
  absl::StatusOr<llvm::StringRef> bytes();

private:
  int descriptor = -1;
  uint64_t size = 0;
  std::unique_ptr<llvm::MemoryBuffer> mapping;
};

} // namespace tac
