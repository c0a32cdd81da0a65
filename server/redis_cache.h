#pragma once

#include "server/metrics.h"
#include "server/options.h"
#include "server/result.h"

struct redisContext; // NOLINT(readability-identifier-naming)

namespace tac {

/// Results that replicas share. Whatever goes wrong is a miss, and a Redis that fails is left alone
/// for a while.
///
/// A result is kept in pieces, so that neither side holds a large one in a buffer. "tac:KEY:0" has
/// the key, the size and the first piece.
class RedisCache {
public:
  RedisCache(RedisOptions options, Metrics &metrics);

  /// Null unless the result is there and intact.
  SharedResult find(const std::string &key);
  void store(const std::string &key, const Result &result);

private:
  using Connection = std::unique_ptr<redisContext, void (*)(redisContext *)>;

  void withConnection(llvm::function_ref<absl::Status(redisContext &)> use);
  absl::StatusOr<Connection> connect() const;

  RedisOptions options;
  Metrics &metrics;
  std::mutex mutex;
  std::vector<Connection> idle;
  std::chrono::steady_clock::time_point restsUntil;
};

} // namespace tac
