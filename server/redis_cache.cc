#include "server/redis_cache.h"

#include "server/log.h"

#include <hiredis/hiredis.h>
#include <llvm/Support/Endian.h>

namespace tac {
namespace {

using llvm::StringRef;

constexpr uint64_t pieceSize = uint64_t{1} << 20;
/// A larger result would push out thousands of others.
constexpr uint64_t largestResult = uint64_t{512} << 20;
constexpr timeval patience{.tv_sec = 1};
constexpr std::chrono::seconds rest(3);

/// UNAVAILABLE if the connection is lost, FAILED_PRECONDITION if Redis refuses.
absl::StatusOr<std::string> command(redisContext &redis, llvm::ArrayRef<StringRef> words) {
  llvm::SmallVector<const char *> starts;
  llvm::SmallVector<size_t> sizes;
  for (const StringRef word : words) {
    starts.push_back(word.begin());
    sizes.push_back(word.size());
  }
  const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply(
      static_cast<redisReply *>(
          redisCommandArgv(&redis, words.size(), starts.data(), sizes.data())),
      freeReplyObject);
  if (!reply)
    return absl::UnavailableError(redis.errstr);
  std::string answer(StringRef(reply->str, reply->len));
  if (reply->type != REDIS_REPLY_ERROR)
    return answer;
  // Only its code: the rest may quote the command, with a password.
  return absl::FailedPreconditionError(
      text("{0} was refused: {1}", words[0], StringRef(answer).split(' ').first));
}

std::string pieceName(StringRef key, uint64_t offset) {
  return text("tac:{0}:{1}", key, offset / pieceSize);
}

/// Empty if it is missing. Never much longer than a piece should be.
absl::StatusOr<std::string> getPiece(redisContext &redis, StringRef key, uint64_t offset) {
  return command(redis, {"GETRANGE", pieceName(key, offset), "0", std::to_string(2 * pieceSize)});
}

/// NOT_FOUND if a piece is missing, DATA_LOSS if one is damaged.
absl::StatusOr<SharedResult> get(redisContext &redis, StringRef key) {
  TAC_ASSIGN_OR_RETURN(std::string piece, getPiece(redis, key, 0));
  if (piece.empty())
    return absl::NotFoundError("");
  StringRef first = piece;
  if (!first.consume_front(key) || first.size() < sizeof(uint64_t))
    return absl::DataLossError("");
  const uint64_t size = llvm::support::endian::read64le(first.begin());
  if (size > largestResult)
    return absl::DataLossError("");
  TAC_ASSIGN_OR_RETURN(ScratchFile file, ScratchFile::create());
  TAC_RETURN_IF_ERROR(file.append(first.drop_front(sizeof size)));
  for (uint64_t offset = pieceSize; offset < size; offset += pieceSize) {
    TAC_ASSIGN_OR_RETURN(piece, getPiece(redis, key, offset));
    if (piece.empty())
      return absl::NotFoundError("");
    TAC_RETURN_IF_ERROR(file.append(piece));
  }
  absl::StatusOr<SharedResult> result = Result::open(std::move(file));
  if (!result.ok() || (*result)->size() != size || !(*result)->isIntact())
    return absl::DataLossError("");
  return result;
}

/// Backwards, so that a reader who finds the first piece finds the rest.
absl::Status put(redisContext &redis, StringRef key, const Result &result, StringRef lifetime) {
  for (uint64_t offset = llvm::alignTo(result.size(), pieceSize); offset > 0;) {
    offset -= pieceSize;
    std::string piece(std::min(pieceSize, result.size() - offset), '\0');
    TAC_RETURN_IF_ERROR(result.file().read(offset, {piece.data(), piece.size()}));
    if (offset == 0) {
      std::string size(sizeof(uint64_t), '\0');
      llvm::support::endian::write64le(size.data(), result.size());
      piece.insert(0, key.str() + size);
    }
    TAC_RETURN_IF_ERROR(
        command(redis, {"SET", pieceName(key, offset), piece, "EX", lifetime}).status());
  }
  return absl::OkStatus();
}

} // namespace

RedisCache::RedisCache(RedisOptions options, Metrics &metrics)
    : options(std::move(options)), metrics(metrics) {}

SharedResult RedisCache::find(const std::string &key) {
  SharedResult found;
  withConnection([&](redisContext &redis) {
    const absl::StatusOr<SharedResult> result = get(redis, key);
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
  return found;
}

void RedisCache::store(const std::string &key, const Result &result) {
  if (result.size() <= largestResult)
    withConnection([&](redisContext &redis) {
      return put(redis, key, result, std::to_string(options.lifetime.count()));
    });
}

void RedisCache::withConnection(llvm::function_ref<absl::Status(redisContext &)> use) {
  std::unique_lock lock(mutex);
  if (std::chrono::steady_clock::now() < restsUntil)
    return;
  absl::StatusOr<Connection> connection = absl::UnavailableError("");
  if (!idle.empty()) {
    connection = std::move(idle.back());
    idle.pop_back();
  }
  lock.unlock();
  absl::Status status = connection.ok() ? use(**connection) : connection.status();
  // Redis may have closed a connection that was idle.
  if (absl::IsUnavailable(status)) {
    connection = connect();
    status = connection.ok() ? use(**connection) : connection.status();
  }
  if (!status.ok()) {
    metrics.redisFailures.Increment();
    logEvent("warning", "redis_failed", {{"message", forLog(messageOf(status))}});
  }
  lock.lock();
  if (connection.ok() && !absl::IsUnavailable(status)) {
    idle.push_back(*std::move(connection));
  } else {
    idle.clear();
    restsUntil = std::chrono::steady_clock::now() + rest;
  }
}

absl::StatusOr<RedisCache::Connection> RedisCache::connect() const {
  Connection redis(redisConnectWithTimeout(options.host.c_str(), options.port, patience),
                   redisFree);
  if (!redis || redis->err != 0 || redisSetTimeout(redis.get(), patience) != REDIS_OK)
    return absl::UnavailableError(redis ? redis->errstr : "out of memory");
  if (!options.user.empty())
    TAC_RETURN_IF_ERROR(command(*redis, {"AUTH", options.user, options.password}).status());
  else if (!options.password.empty())
    TAC_RETURN_IF_ERROR(command(*redis, {"AUTH", options.password}).status());
  if (options.database != 0)
    TAC_RETURN_IF_ERROR(command(*redis, {"SELECT", std::to_string(options.database)}).status());
  return redis;
}

} // namespace tac
