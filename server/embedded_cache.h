#pragma once

#include "server/metrics.h"
#include "server/result.h"

#include <list>
#include <unordered_map>

namespace tac {

/// The results last used, up to a size. They are files, so they take no memory of the process.
class EmbeddedCache {
public:
  EmbeddedCache(uint64_t capacity, Metrics &metrics);

  /// Null unless the result is there and intact.
  SharedResult find(const std::string &key);
  void store(const std::string &key, SharedResult result);

  /// Drops the results used longest ago: at least one, and this many bytes. False if it is empty.
  bool evict(uint64_t bytes);

  /// Drops results until the cache is no larger than the space that is free on its disk.
  void trim();

private:
  using Entries = std::list<std::pair<std::string, SharedResult>>;

  /// Moves the entry to `removed`, so that its file can be closed outside of the lock.
  void remove(const std::string &key, Entries &removed);

  uint64_t capacity;
  Metrics &metrics;
  std::mutex mutex;
  /// The one last used comes first.
  Entries entries;
  std::unordered_map<std::string, Entries::iterator> index;
  uint64_t used = 0;
};

} // namespace tac
