#include "server/redis_cache.h"

#include "server/log.h"
#include "server/redis_connection.h"

namespace tac {
namespace {

/// How long Redis is left alone after a fault.
constexpr std::chrono::seconds pauseTime(3);
constexpr size_t mostPendingStores = 256;
constexpr uint64_t mostPendingBytes = 2 * RedisConnection::largestResult;

} // namespace

RedisCache::RedisCache(RedisOptions options, const ScratchSpace &space, Metrics &metrics)
    : options(std::move(options)), space(space), metrics(metrics), idle(redisConnections),
      sender([this](const std::stop_token &stop) { sendStores(stop); }) {}

RedisCache::~RedisCache() = default;

SharedResult RedisCache::findPending(const std::string &key) const {
  const auto found = std::ranges::find(pending, key, &Entry::first);
  return found == pending.end() ? nullptr : found->second;
}

SharedResult RedisCache::find(const std::string &key) {
  std::unique_lock lock(mutex);
  SharedResult found = findPending(key);
  if (found) {
    metrics.redisHits.Increment();
    return found;
  }
  const auto isPaused = [&] { return Clock::now() < std::max(downUntil, slowUntil); };
  if (!connectionFreed.wait_for(lock, RedisConnection::baseAllowance,
                                [&] { return isPaused() || !idle.empty(); })) {
    countFault("all connections are busy");
    return nullptr;
  }
  if (isPaused())
    return nullptr;
  std::unique_ptr<RedisConnection> connection = std::move(idle.back());
  idle.pop_back();
  lock.unlock();

  attempt(connection, [&](RedisConnection &redis) {
    const absl::StatusOr<SharedResult> result = redis.get(key, space);
    if (result.ok()) {
      metrics.redisHits.Increment();
      found = *result;
    } else if (absl::IsDataLoss(result.status())) {
      metrics.damagedEntries.Increment();
      logEvent("warning", "damaged_cache_entry", {{"cache", "redis"}, {"key", key}});
    } else if (!absl::IsNotFound(result.status())) {
      return result.status();
    }
    return absl::OkStatus();
  });
  lock.lock();
  idle.push_back(std::move(connection));
  connectionFreed.notify_one();
  return found;
}

void RedisCache::store(const std::string &key, SharedResult result) {
  const std::scoped_lock lock(mutex);
  if (result->size() > RedisConnection::largestResult || Clock::now() < downUntil)
    return;
  uint64_t bytes = result->size();
  for (const Entry &entry : pending)
    bytes += entry.second->size();
  if (pending.size() >= mostPendingStores || bytes > mostPendingBytes) {
    countFault("too many results wait to be stored");
    return;
  }
  pending.emplace_back(key, std::move(result));
  pendingChanged.notify_all();
}

void RedisCache::sendStores(const std::stop_token &stop) {
  std::unique_ptr<RedisConnection> connection;
  std::unique_lock lock(mutex);
  while (pendingChanged.wait(lock, stop, [&] { return !pending.empty(); }) &&
         !stop.stop_requested()) {
    const Entry entry = pending.front();
    if (Clock::now() >= downUntil) {
      lock.unlock();
      attempt(connection, [&](RedisConnection &redis) {
        return redis.put(entry.first, *entry.second, options.lifetime, stop);
      });
      lock.lock();
    }
    pending.pop_front();
    pendingChanged.notify_all();
  }
}

void RedisCache::finishStores(Seconds time) {
  std::unique_lock lock(mutex);
  pendingChanged.wait_for(lock, time, [&] { return pending.empty(); });
}

bool RedisCache::dropPendingStores() {
  const std::scoped_lock lock(mutex);
  if (pending.size() <= 1)
    return false;
  countFault("results that waited to be stored were dropped to make room");
  pending.resize(1);
  return true;
}

void RedisCache::attempt(std::unique_ptr<RedisConnection> &connection, Use use) {
  absl::Status status = connection ? use(*connection) : absl::OkStatus();
  // Redis may have closed a connection that was idle. One that timed out is not worth another try.
  if (!connection || (absl::IsUnavailable(status) && !connection->wasSlow())) {
    connection.reset();
    absl::StatusOr<std::unique_ptr<RedisConnection>> opened = RedisConnection::open(options);
    status = opened.status();
    if (opened.ok()) {
      connection = *std::move(opened);
      status = use(*connection);
    }
  }
  if (status.ok() && !connection->wasSlow())
    return;
  countFault(status.ok() ? "Redis is slow to reply" : messageOf(status));
  const std::scoped_lock lock(mutex);
  if (!connection || absl::IsUnavailable(status)) {
    connection.reset();
    downUntil = Clock::now() + pauseTime;
  } else if (connection->wasSlow()) {
    slowUntil = Clock::now() + pauseTime;
  }
  connectionFreed.notify_all();
}

void RedisCache::countFault(llvm::StringRef message) {
  metrics.redisFailures.Increment();
  logEvent("warning", "redis_failed", {{"message", forLog(message)}});
}

} // namespace tac
