#include "server/job_queue.h"

#include <llvm/ADT/ScopeExit.h>

namespace tac {
namespace {

WorkerLimits workerLimits(const ServiceLimits &limits) {
  return {.job = limits.job,
          .resultBytes = limits.resultBytes,
          .memoryBytes = limits.jobMemoryBytes,
          .jobTime = limits.jobTime,
          .isSandboxed = true};
}

} // namespace

JobQueue::JobQueue(const ServiceOptions &options, const ScratchSpace &space, Metrics &metrics)
    : options(options), space(space), metrics(metrics),
      workers(options.workerProgram, workerLimits(options.limits),
              [&metrics] { metrics.workerStarts.Increment(); }),
      freeSlots(options.limits.jobCount()) {}

absl::Status JobQueue::warmUp() {
  TAC_RETURN_IF_ERROR(space.createFile().status());
  if (options.workerProgram.empty())
    return absl::OkStatus();
  return workers.withWorker([](Worker & /*worker*/) { return absl::OkStatus(); });
}

absl::StatusOr<SharedResult> JobQueue::run(const v1::Job &job, const ScratchFile &model,
                                           const std::function<bool()> &isCancelled) {
  TAC_RETURN_IF_ERROR(takeSlot(isCancelled));
  const llvm::scope_exit release([&] { freeSlot(); });
  metrics.jobs.Increment();
  TAC_ASSIGN_OR_RETURN(ScratchFile output, space.createResultFile());
  TAC_RETURN_IF_ERROR(
      space.write(output, [&] { return runOnce(job, model, output, isCancelled); }));
  return Result::open(std::move(output));
}

absl::Status JobQueue::runOnce(const v1::Job &job, const ScratchFile &model,
                               const ScratchFile &output,
                               const std::function<bool()> &isCancelled) {
  if (options.workerProgram.empty()) {
    TAC_ASSIGN_OR_RETURN(const Mapping mapping, Mapping::of(model));
    return runTask(Task::RunJob, job, mapping.bytes(), options.limits.job, output, isCancelled);
  }
  return workers.withWorker([&](Worker &worker) {
    TAC_RETURN_IF_ERROR(worker.submit(Task::RunJob, job, model, output));
    return worker.awaitVerdict(isCancelled);
  });
}

absl::Status JobQueue::checkRoom() {
  const std::scoped_lock lock(mutex);
  return checkRoomLocked();
}

absl::Status JobQueue::checkRoomLocked() const {
  if (queue.size() < size_t{options.limits.queue} + freeSlots)
    return absl::OkStatus();
  return absl::UnavailableError(
      text("the server is busy: its queue of {0} is full", options.limits.queue));
}

absl::Status JobQueue::takeSlot(const std::function<bool()> &isCancelled) {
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

void JobQueue::freeSlot() {
  const std::scoped_lock lock(mutex);
  ++freeSlots;
  metrics.runningJobs.Decrement();
  if (!queue.empty())
    queue.front().notify_one();
}

} // namespace tac
