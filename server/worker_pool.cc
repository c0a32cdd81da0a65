#include "server/worker_pool.h"

#include "server/spare_files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Threading.h>

namespace tac {

WorkerPool::WorkerPool(const ServiceOptions &options, Metrics &metrics)
    : options(options), metrics(metrics), freeSlots(options.limits.jobs) {
  // With two, one slow job does not stop all others.
  if (freeSlots == 0)
    freeSlots = std::max(2U, llvm::hardware_concurrency().compute_thread_count());
}

absl::Status WorkerPool::warmUp() {
  TAC_RETURN_IF_ERROR(ScratchFile::create().status());
  if (options.workerProgram.empty())
    return absl::OkStatus();
  TAC_ASSIGN_OR_RETURN(std::unique_ptr<Worker> worker, takeWorker());
  keep(std::move(worker));
  return absl::OkStatus();
}

absl::StatusOr<SharedResult> WorkerPool::run(const v1::Job &job, const ScratchFile &model,
                                             const std::function<bool()> &isCancelled) {
  TAC_RETURN_IF_ERROR(takeSlot(isCancelled));
  const llvm::scope_exit release([&] { freeSlot(); });
  metrics.jobs.Increment();
  TAC_ASSIGN_OR_RETURN(ScratchFile output, SpareFiles::onDisk().take(model.size()));
  if (options.workerProgram.empty()) {
    TAC_RETURN_IF_ERROR(writeResult(job, model, options.limits.job, output, isCancelled));
  } else {
    TAC_ASSIGN_OR_RETURN(std::unique_ptr<Worker> worker, takeWorker());
    const absl::Status status = worker->run(job, model, output, isCancelled);
    keep(std::move(worker));
    TAC_RETURN_IF_ERROR(status);
  }
  TAC_RETURN_IF_ERROR(output.endHere());
  return Result::open(std::move(output));
}

absl::Status WorkerPool::checkRoom() {
  const std::scoped_lock lock(mutex);
  return checkRoomLocked();
}

absl::Status WorkerPool::checkRoomLocked() const {
  if (queue.size() < size_t{options.limits.queue} + freeSlots)
    return absl::OkStatus();
  return absl::UnavailableError(
      text("the server is busy: its queue of {0} is full", options.limits.queue));
}

absl::Status WorkerPool::takeSlot(const std::function<bool()> &isCancelled) {
  std::unique_lock lock(mutex);
  TAC_RETURN_IF_ERROR(checkRoomLocked());
  const auto turn = queue.emplace(queue.end());
  metrics.queuedJobs.Increment();
  const auto hasCome = [&] { return turn == queue.begin() && freeSlots > 0; };
  bool isWanted = true;
  while (isWanted && !hasCome()) {
    turn->wait_for(lock, cancellationCheck);
    lock.unlock();
    isWanted = !isCancelled();
    lock.lock();
  }
  metrics.queuedJobs.Decrement();
  queue.erase(turn);
  if (!queue.empty())
    queue.front().notify_one();
  if (!isWanted)
    return absl::CancelledError("the client has gone");
  --freeSlots;
  metrics.runningJobs.Increment();
  return absl::OkStatus();
}

void WorkerPool::freeSlot() {
  const std::scoped_lock lock(mutex);
  ++freeSlots;
  metrics.runningJobs.Decrement();
  if (!queue.empty())
    queue.front().notify_one();
}

absl::StatusOr<std::unique_ptr<Worker>> WorkerPool::takeWorker() {
  {
    const std::scoped_lock lock(mutex);
    for (; !idle.empty(); idle.pop_back())
      if (idle.back()->isReady()) {
        std::unique_ptr<Worker> worker = std::move(idle.back());
        idle.pop_back();
        return worker;
      }
  }
  metrics.workerStarts.Increment();
  return Worker::start(options.workerProgram, options.limits);
}

void WorkerPool::keep(std::unique_ptr<Worker> worker) {
  if (!worker->isReady())
    return;
  const std::scoped_lock lock(mutex);
  idle.push_back(std::move(worker));
}

} // namespace tac
