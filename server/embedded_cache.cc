#include "server/embedded_cache.h"

#include "server/log.h"
#include "server/scratch_space.h"

#include <llvm/Support/MathExtras.h>

namespace tac {
namespace {

uint64_t sizeOnDisk(const Result &result) { return llvm::alignTo(result.size(), 4096); }

/// Each entry is an open file, and calls need files too.
size_t entriesAllowed() { return std::min(descriptorLimit() / 2, 1 << 16); }

} // namespace

EmbeddedCache::EmbeddedCache(uint64_t capacity, Metrics &metrics)
    : capacity(capacity), metrics(metrics) {}

SharedResult EmbeddedCache::find(const std::string &key) {
  SharedResult result;
  {
    const std::scoped_lock lock(mutex);
    const auto found = index.find(key);
    if (found == index.end())
      return nullptr;
    entries.splice(entries.begin(), entries, found->second);
    result = entries.front().second;
  }
  if (result->isIntact()) {
    metrics.embeddedHits.Increment();
    return result;
  }
  metrics.damagedEntries.Increment();
  logEvent("warning", "damaged_cache_entry", {{"cache", "embedded"}, {"key", key}});
  Entries removed;
  const std::scoped_lock lock(mutex);
  remove(key, removed);
  return nullptr;
}

void EmbeddedCache::store(const std::string &key, SharedResult result) {
  const uint64_t size = sizeOnDisk(*result);
  if (size > capacity)
    return;
  {
    const size_t mostEntries = entriesAllowed();
    Entries removed;
    const std::scoped_lock lock(mutex);
    remove(key, removed);
    while (!entries.empty() && (used + size > capacity || entries.size() >= mostEntries))
      remove(entries.back().first, removed);
    index[key] = entries.emplace(entries.begin(), key, std::move(result));
    used += size;
    metrics.cacheBytes.Set(used);
  }
  trim();
}

bool EmbeddedCache::evict(uint64_t bytes) {
  Entries removed;
  const std::scoped_lock lock(mutex);
  const uint64_t before = used;
  while (!entries.empty() && (removed.empty() || before - used < bytes))
    remove(entries.back().first, removed);
  metrics.pressureEvictions.Increment(removed.size());
  return !removed.empty();
}

void EmbeddedCache::trim() {
  const uint64_t free = freeScratchBytes();
  std::unique_lock lock(mutex);
  const uint64_t size = used;
  lock.unlock();
  // Each byte that is dropped is also a byte that is free.
  if (size > free)
    evict((size - free) / 2);
}

void EmbeddedCache::remove(const std::string &key, Entries &removed) {
  const auto found = index.find(key);
  if (found == index.end())
    return;
  used -= sizeOnDisk(*found->second->second);
  metrics.cacheBytes.Set(used);
  removed.splice(removed.end(), entries, found->second);
  index.erase(found);
}

} // namespace tac
