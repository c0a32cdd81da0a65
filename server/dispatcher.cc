#include "server/dispatcher.h"

namespace tac {

Dispatcher::Dispatcher(const ServiceOptions &options, Metrics &metrics)
    : metrics(metrics),
      scratch(options.limits.jobCount(), [this](uint64_t bytes) { return evict(bytes); }),
      jobs(options, scratch, metrics), embedded(options.cacheBytes, metrics) {
  if (options.redis)
    redis.emplace(*options.redis, scratch, metrics);
}

bool Dispatcher::evict(uint64_t bytes) {
  return embedded.evict(bytes) || (redis && redis->dropPendingStores());
}

void Dispatcher::finishStores(Seconds time) {
  if (redis)
    redis->finishStores(time);
}

absl::StatusOr<Dispatcher::Outcome> Dispatcher::find(const v1::Job &job, const CacheKeys &cacheKeys,
                                                     const IsCancelled &isCancelled) {
  const llvm::ArrayRef<std::string> keys = cacheKeys.candidates();
  for (const std::string &key : keys) {
    TAC_ASSIGN_OR_RETURN(SharedResult result, awaitEqualJob(key, job, isCancelled));
    if (!result)
      result = embedded.find(key);
    if (result)
      return Outcome{result};
  }
  for (const std::string &key : keys)
    if (const SharedResult result = redis ? redis->find(key) : nullptr) {
      embedded.store(key, result);
      return Outcome{result};
    }
  return Outcome{};
}

absl::StatusOr<Dispatcher::Outcome> Dispatcher::compute(const v1::Job &job, const Upload &model,
                                                        const CacheKeys &cacheKeys,
                                                        const IsCancelled &isCancelled) {
  const std::string &key = cacheKeys.keyFor(model.head());
  const auto running = std::make_shared<InFlightJob>();
  running->modelName = job.model_name();
  const auto isFirst = [&] {
    const std::scoped_lock lock(mutex);
    return inFlight.try_emplace(key, running).second;
  };
  while (!isFirst()) {
    TAC_ASSIGN_OR_RETURN(const SharedResult result, awaitEqualJob(key, job, isCancelled));
    if (result)
      return Outcome{result};
  }

  absl::StatusOr<Outcome> outcome = runAndStore(key, *running, job, model.file(), isCancelled);
  const std::scoped_lock lock(mutex);
  inFlight.erase(key);
  if (outcome.ok())
    running->result = outcome->result;
  else
    running->result = outcome.status();
  running->finished.notify_all();
  return outcome;
}

absl::StatusOr<Dispatcher::Outcome>
Dispatcher::runAndStore(const std::string &key, InFlightJob &running, const v1::Job &job,
                        const ScratchFile &model, const IsCancelled &isCancelled) {
  // An equal job may have ended during the upload.
  if (const SharedResult result = embedded.find(key))
    return Outcome{result};
  const auto isAbandoned = [&] {
    if (!isCancelled())
      return false;
    const std::scoped_lock lock(mutex);
    return running.waiters == 0;
  };
  TAC_ASSIGN_OR_RETURN(const SharedResult result, jobs.run(job, model, isAbandoned));
  embedded.store(key, result);
  if (redis)
    redis->store(key, result);
  return Outcome{.result = result, .isCached = false};
}

absl::StatusOr<SharedResult> Dispatcher::awaitEqualJob(const std::string &key, const v1::Job &job,
                                                       const IsCancelled &isCancelled) {
  std::unique_lock lock(mutex);
  const auto found = inFlight.find(key);
  if (found == inFlight.end())
    return nullptr;
  const std::shared_ptr<InFlightJob> running = found->second;
  ++running->waiters;
  const auto hasFinished = [&] { return running->result.has_value(); };
  for (bool isWanted = true;
       isWanted && !running->finished.wait_for(lock, cancellationCheck, hasFinished);) {
    lock.unlock();
    isWanted = !isCancelled();
    lock.lock();
  }
  --running->waiters;
  if (!hasFinished())
    return absl::CancelledError("the client has gone");
  const absl::StatusOr<SharedResult> &result = *running->result;
  if (result.ok())
    metrics.inFlightHits.Increment();
  // An error is not shared if the first call was cancelled, or if it names another model.
  else if (absl::IsCancelled(result.status()) || running->modelName != job.model_name())
    return nullptr;
  return result;
}

} // namespace tac
