#include "worker/worker_pool.h"

namespace tac {

absl::Status WorkerPool::withWorker(llvm::function_ref<absl::Status(Worker &)> use) {
  TAC_ASSIGN_OR_RETURN(std::unique_ptr<Worker> worker, take());
  absl::Status status = use(*worker);
  if (worker->isReady()) {
    const std::scoped_lock lock(mutex);
    idle.push_back(std::move(worker));
  }
  return status;
}

absl::StatusOr<std::unique_ptr<Worker>> WorkerPool::take() {
  {
    const std::scoped_lock lock(mutex);
    for (; !idle.empty(); idle.pop_back())
      if (idle.back()->isReady()) {
        std::unique_ptr<Worker> worker = std::move(idle.back());
        idle.pop_back();
        return worker;
      }
  }
  onStart();
  return Worker::start(program, limits);
}

} // namespace tac
