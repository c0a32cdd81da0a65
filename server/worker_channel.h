#pragma once

// What the server and a worker say to each other. They are one program, so structs go as they are.

#include "server/options.h"
#include "server/scratch_file.h"

namespace tac::worker {

/// First the server sends its ServiceLimits, and gets a Verdict. Then for each job it sends an
/// Order with the model's and the result's files, then the Job, and gets a Verdict.
struct Order {
  uint64_t jobSize;
};

/// The message follows.
struct Verdict {
  uint32_t code;
  uint32_t messageSize;
  /// The worker has grown large, and should make way for a fresh one.
  uint32_t isSpent;
};

constexpr uint32_t longestMessage = 1 << 16;
constexpr int exitOutOfMemory = 12;

template <typename Plain>
llvm::MutableArrayRef<char> bytesOf(Plain &value) {
  static_assert(std::is_trivially_copyable_v<Plain>);
  return {reinterpret_cast<char *>(&value), sizeof value};
}

using FilePair = std::array<int, 2>;

/// Both return false if the other end has gone.
bool send(int socket, llvm::ArrayRef<char> head, llvm::StringRef tail = "",
          const FilePair *files = nullptr);
bool receive(int socket, llvm::MutableArrayRef<char> bytes, FilePair *files = nullptr);

} // namespace tac::worker
