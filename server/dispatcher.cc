#include "server/dispatcher.h"

#include "server/cache_key.h"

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

absl::StatusOr<Dispatcher::Outcome> Dispatcher::find(const v1::Job &job, const v1::Digest &model,
                                                     std::string_view scope,
                                                     const IsCancelled &isCancelled) {
  // A digest does not tell the model's format.
  std::vector<std::string> keys = {cacheKey(job, model, true, scope),
                                   cacheKey(job, model, false, scope)};
  keys.erase(llvm::unique(keys), keys.end());
  for (const std::string &key : keys) {
    TAC_ASSIGN_OR_RETURN(SharedResult result, follow(key, job, isCancelled));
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

absl::StatusOr<Dispatcher::Outcome> Dispatcher::compute(const v1::Job &job, Upload &model,
                                                        std::string_view scope,
                                                        const IsCancelled &isCancelled) {
  const std::string key = cacheKey(job, model.digest(), model.keepsFileName(), scope);
  const auto flight = std::make_shared<Flight>();
  flight->modelName = job.model_name();
  const auto takesLead = [&] {
    const std::scoped_lock lock(mutex);
    return flights.try_emplace(key, flight).second;
  };
  while (!takesLead()) {
    TAC_ASSIGN_OR_RETURN(const SharedResult result, follow(key, job, isCancelled));
    if (result)
      return Outcome{result};
  }

  absl::StatusOr<Outcome> outcome = lead(key, *flight, job, model.file(), isCancelled);
  const std::scoped_lock lock(mutex);
  flights.erase(key);
  if (outcome.ok())
    flight->result = outcome->result;
  else
    flight->result = outcome.status();
  flight->landed.notify_all();
  return outcome;
}

absl::StatusOr<Dispatcher::Outcome> Dispatcher::lead(const std::string &key, Flight &flight,
                                                     const v1::Job &job, const ScratchFile &model,
                                                     const IsCancelled &isCancelled) {
  // An equal job may have ended during the upload.
  if (const SharedResult result = embedded.find(key))
    return Outcome{result};
  const auto isAbandoned = [&] {
    if (!isCancelled())
      return false;
    const std::scoped_lock lock(mutex);
    return flight.followers == 0;
  };
  TAC_ASSIGN_OR_RETURN(const SharedResult result, jobs.run(job, model, isAbandoned));
  embedded.store(key, result);
  if (redis)
    redis->store(key, result);
  return Outcome{.result = result, .isCached = false};
}

absl::StatusOr<SharedResult> Dispatcher::follow(const std::string &key, const v1::Job &job,
                                                const IsCancelled &isCancelled) {
  std::unique_lock lock(mutex);
  const auto found = flights.find(key);
  if (found == flights.end())
    return nullptr;
  const std::shared_ptr<Flight> flight = found->second;
  ++flight->followers;
  const auto hasLanded = [&] { return flight->result.has_value(); };
  for (bool isWanted = true;
       isWanted && !flight->landed.wait_for(lock, cancellationCheck, hasLanded);) {
    lock.unlock();
    isWanted = !isCancelled();
    lock.lock();
  }
  --flight->followers;
  if (!hasLanded())
    return absl::CancelledError("the client has gone");
  const absl::StatusOr<SharedResult> &result = *flight->result;
  if (result.ok())
    metrics.inFlightHits.Increment();
  // An error names the model as its leader did.
  else if (absl::IsCancelled(result.status()) || flight->modelName != job.model_name())
    return nullptr;
  return result;
}

} // namespace tac
