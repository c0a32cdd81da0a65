#pragma once

#include "server/metrics.h"
#include "server/options.h"
#include "server/result.h"
#include "server/scratch_space.h"
#include "worker/worker_pool.h"

#include <condition_variable>
#include <list>

namespace tac {

/// gRPC does not wake a handler whose call is cancelled, so one that waits asks this often.
constexpr std::chrono::milliseconds cancellationCheck(50);

/// Runs a bounded number of jobs at once, in the order in which they come.
class JobQueue {
public:
  JobQueue(const ServiceOptions &options, const ScratchSpace &space, Metrics &metrics);

  /// Starts a worker, to learn whether one can run here.
  absl::Status warmUp();

  /// UNAVAILABLE at once if the queue is full.
  absl::StatusOr<SharedResult> run(const v1::Job &job, const ScratchFile &model,
                                   const std::function<bool()> &isCancelled);

  /// Fails if the queue is full now, so that a call can be refused before it uploads its model.
  absl::Status checkRoom();

private:
  absl::Status takeSlot(const std::function<bool()> &isCancelled);
  void freeSlot();
  absl::Status checkRoomLocked() const;
  absl::Status runOnce(const v1::Job &job, const ScratchFile &model, const ScratchFile &output,
                       const std::function<bool()> &isCancelled);

  const ServiceOptions &options;
  const ScratchSpace &space;
  Metrics &metrics;
  WorkerPool workers;
  std::mutex mutex;
  unsigned freeSlots;
  std::list<std::condition_variable> queue;
};

} // namespace tac
