#pragma once

#include "worker/worker.h"

#include <mutex>

namespace tac {

/// Starts workers as they are needed, and keeps them between jobs. Many threads may use it.
class WorkerPool {
public:
  /// `program` calls `serveAsWorker`. `onStart` is called for each process that is started.
  explicit WorkerPool(
      std::string program = thisProgram, const WorkerLimits &limits = {},
      std::function<void()> onStart = [] {})
      : program(std::move(program)), limits(limits), onStart(std::move(onStart)) {}

  /// Lends a worker to `use`. One that is left dead or in the middle of a job is not used again.
  absl::Status withWorker(llvm::function_ref<absl::Status(Worker &)> use);

private:
  absl::StatusOr<std::unique_ptr<Worker>> take();

  std::string program;
  WorkerLimits limits;
  std::function<void()> onStart;
  std::mutex mutex;
  std::vector<std::unique_ptr<Worker>> idle;
};

} // namespace tac
