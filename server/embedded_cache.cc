#include "server/embedded_cache.h"

#include "server/log.h"

#include <llvm/Support/MathExtras.h>

#include <sys/resource.h>

namespace tac {
namespace {

uint64_t sizeOnDisk(const Result &result) { return llvm::alignTo(result.size(), 4096); }

/// Each entry is an open file, and calls need files too.
size_t entriesAllowed() {
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  return std::min<rlim_t>(files.rlim_cur / 2, 1 << 16);
}

} // namespace

EmbeddedCache::EmbeddedCache(uint64_t capacity, Metrics &metrics)
    : capacity(capacity), mostEntries(entriesAllowed()), metrics(metrics) {}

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
  Entries removed;
  const std::scoped_lock lock(mutex);
  remove(key, removed);
  while (!entries.empty() && (used + size > capacity || entries.size() >= mostEntries))
    remove(entries.back().first, removed);
  index[key] = entries.emplace(entries.begin(), key, std::move(result));
  used += size;
  metrics.cacheBytes.Set(used);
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
