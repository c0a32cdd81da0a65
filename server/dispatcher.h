#pragma once

#include "server/cache_key.h"
#include "server/embedded_cache.h"
#include "server/job_queue.h"
#include "server/redis_cache.h"
#include "server/upload.h"

namespace tac {

/// Gets each result from the cheapest place: a cache, an equal job in flight, or a worker.
/// Failures are not cached.
class Dispatcher {
public:
  using IsCancelled = std::function<bool()>;

  struct Outcome {
    /// Null if `find` found none.
    SharedResult result;
    bool isCached = true;
  };

  Dispatcher(const ServiceOptions &options, Metrics &metrics);

  /// Looks for a result without the model. It waits for an equal job that is queued or running, but
  /// never for another call's upload, which that client could stall.
  absl::StatusOr<Outcome> find(const v1::Job &job, const CacheKeys &cacheKeys,
                               const IsCancelled &isCancelled);

  /// The job goes on as long as any call waits for it.
  absl::StatusOr<Outcome> compute(const v1::Job &job, const Upload &model,
                                  const CacheKeys &cacheKeys, const IsCancelled &isCancelled);

  JobQueue &queue() { return jobs; }
  const ScratchSpace &space() const { return scratch; }

  /// Call it now and then, as other programs may fill the disk too.
  void trimCache() { embedded.trim(); }

  /// Waits until Redis has the results that are on their way to it, or until the time is up.
  void finishStores(Seconds time);

private:
  struct InFlightJob {
    std::string modelName;
    int waiters = 0;
    std::optional<absl::StatusOr<SharedResult>> result;
    std::condition_variable finished;
  };

  /// Waits for an equal job in flight. Returns null if there is none, or if its failure does not
  /// apply to this call.
  absl::StatusOr<SharedResult> awaitEqualJob(const std::string &key, const v1::Job &job,
                                             const IsCancelled &isCancelled);
  absl::StatusOr<Outcome> runAndStore(const std::string &key, InFlightJob &running,
                                      const v1::Job &job, const ScratchFile &model,
                                      const IsCancelled &isCancelled);

  /// Lets go of at least one result, and of this many bytes. False if the caches hold none.
  bool evict(uint64_t bytes);

  Metrics &metrics;
  ScratchSpace scratch;
  JobQueue jobs;
  EmbeddedCache embedded;
  std::optional<RedisCache> redis;
  std::mutex mutex;
  std::unordered_map<std::string, std::shared_ptr<InFlightJob>> inFlight;
};

} // namespace tac
