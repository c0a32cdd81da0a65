#pragma once

#include "server/metrics.h"
#include "server/options.h"
#include "server/result.h"
#include "server/scratch_space.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace tac {

class RedisConnection;

/// Results that replicas share. No call waits for a store, and whatever goes wrong in a look-up is
/// a miss. A Redis that fails or is slow is not asked again for a while.
class RedisCache {
public:
  RedisCache(RedisOptions options, const ScratchSpace &space, Metrics &metrics);
  ~RedisCache();

  /// Null unless the result is there and intact.
  SharedResult find(const std::string &key);

  /// Returns at once. A thread of the cache's own sends the result.
  void store(const std::string &key, SharedResult result);

  /// Waits until no store is pending, or until the time is up.
  void finishStores(Seconds time);

  /// Frees the files of results that wait to be sent. False if there are none.
  bool dropPendingStores();

private:
  using Clock = std::chrono::steady_clock;
  using Entry = std::pair<std::string, SharedResult>;
  using Use = llvm::function_ref<absl::Status(RedisConnection &)>;

  void sendStores(const std::stop_token &stop);
  SharedResult findPending(const std::string &key) const;
  /// Connects if need be, and counts a fault. Leaves `connection` null if it cannot be used again.
  void attempt(std::unique_ptr<RedisConnection> &connection, Use use);
  void countFault(llvm::StringRef message);

  RedisOptions options;
  const ScratchSpace &space;
  Metrics &metrics;
  std::mutex mutex;
  /// The connections for look-ups that are not in use. A null one has yet to connect.
  std::vector<std::unique_ptr<RedisConnection>> idle;
  std::condition_variable connectionFreed;
  Clock::time_point downUntil;
  Clock::time_point slowUntil;
  /// The first is being sent.
  std::deque<Entry> pending;
  std::condition_variable_any pendingChanged;
  std::jthread sender;
};

} // namespace tac
