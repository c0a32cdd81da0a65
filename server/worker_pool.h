#pragma once

#include "server/metrics.h"
#include "server/result.h"
#include "server/worker.h"

#include <condition_variable>
#include <list>

namespace tac {

/// gRPC does not wake a handler whose call is cancelled, so one that waits asks this often.
constexpr std::chrono::milliseconds cancellationCheck(50);

/// Runs a bounded number of jobs at once, in the order in which they come.
class WorkerPool {
public:
  WorkerPool(const ServiceOptions &options, Metrics &metrics);

  /// Starts a worker, to learn whether one can run here.
  absl::Status warmUp();

  /// UNAVAILABLE at once if the queue is full.
  absl::StatusOr<SharedResult> run(const v1::Job &job, const ScratchFile &model,
                                   const std::function<bool()> &isCancelled);

  /// What `run` would say now of the queue, for a call that has yet to upload its model.
  absl::Status checkRoom();

private:
  absl::Status takeSlot(const std::function<bool()> &isCancelled);
  void freeSlot();
  absl::Status checkRoomLocked() const;
  absl::StatusOr<std::unique_ptr<Worker>> takeWorker();
  void keep(std::unique_ptr<Worker> worker);

  const ServiceOptions &options;
  Metrics &metrics;
  std::mutex mutex;
  unsigned freeSlots;
  std::list<std::condition_variable> queue;
  std::vector<std::unique_ptr<Worker>> idle;
};

} // namespace tac
