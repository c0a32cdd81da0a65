#pragma once

// What a worker and its parent say to each other. They are one program, so structs go as they are.

#include "worker/task.h"

namespace tac::worker {

/// First the parent sends its WorkerLimits, and gets a Verdict. Then for each job it sends an Order
/// with the model's and the result's files, then the Job, and gets a Verdict.
struct Order {
  Task task;
  uint64_t jobSize;
};

struct Verdict {
  absl::Status status;
  /// The worker should make way for a new one.
  bool isSpent = false;
};

using FilePair = std::array<int, 2>;

/// Both return false if the other end has gone.
bool send(int socket, llvm::ArrayRef<char> head, llvm::StringRef tail = "",
          const FilePair *files = nullptr);
bool receive(int socket, llvm::MutableArrayRef<char> bytes, FilePair *files = nullptr);

/// The status keeps its payloads.
bool sendVerdict(int socket, const Verdict &verdict);
/// Empty if the worker has gone, or sent something else.
std::optional<Verdict> receiveVerdict(int socket);

} // namespace tac::worker
