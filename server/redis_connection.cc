#include "server/redis_connection.h"

#include <hiredis/hiredis.h>
#include <llvm/Support/Endian.h>

namespace tac {
namespace {

using llvm::StringRef;

constexpr uint64_t chunkSize = uint64_t{1} << 20;
constexpr timeval timeout{.tv_sec = 1};

std::string chunkName(StringRef key, uint64_t offset) {
  return text("tac:{0}:{1}", key, offset / chunkSize);
}

} // namespace

absl::StatusOr<std::unique_ptr<RedisConnection>>
RedisConnection::open(const RedisOptions &options) {
  auto redis = std::make_unique<RedisConnection>();
  auto &context = redis->context;
  context = {redisConnectWithTimeout(options.host.c_str(), options.port, timeout), redisFree};
  if (!context || context->err != 0 || redisSetTimeout(context.get(), timeout) != REDIS_OK)
    return absl::UnavailableError(context ? context->errstr : "out of memory");
  if (!options.user.empty())
    TAC_RETURN_IF_ERROR(redis->command({"AUTH", options.user, options.password}).status());
  else if (!options.password.empty())
    TAC_RETURN_IF_ERROR(redis->command({"AUTH", options.password}).status());
  if (options.database != 0)
    TAC_RETURN_IF_ERROR(redis->command({"SELECT", std::to_string(options.database)}).status());
  return redis;
}

absl::StatusOr<std::string> RedisConnection::command(llvm::ArrayRef<StringRef> words) {
  llvm::SmallVector<const char *> starts;
  llvm::SmallVector<size_t> sizes;
  size_t sent = 0;
  for (const StringRef word : words) {
    starts.push_back(word.begin());
    sizes.push_back(word.size());
    sent += word.size();
  }
  const auto start = std::chrono::steady_clock::now();
  const std::unique_ptr<redisReply, decltype(&freeReplyObject)> reply(
      static_cast<redisReply *>(
          redisCommandArgv(context.get(), words.size(), starts.data(), sizes.data())),
      freeReplyObject);
  timeLeft -= std::chrono::steady_clock::now() - start;
  if (!reply)
    return absl::UnavailableError(context->errstr);
  timeLeft += allowancePerMebibyte * (sent + reply->len) / (1 << 20);
  std::string answer(StringRef(reply->str, reply->len));
  if (reply->type != REDIS_REPLY_ERROR)
    return answer;
  // Only the error's code is kept, since the rest may quote the command, with a password.
  return absl::FailedPreconditionError(
      text("{0} was refused: {1}", words[0], StringRef(answer).split(' ').first));
}

/// The range keeps a value that is far too long from being read whole.
absl::StatusOr<std::string> RedisConnection::getChunk(StringRef key, uint64_t offset) {
  if (wasSlow())
    return absl::NotFoundError("");
  TAC_ASSIGN_OR_RETURN(std::string chunk, command({"GETRANGE", chunkName(key, offset), "0",
                                                   std::to_string(2 * chunkSize)}));
  if (chunk.empty())
    return absl::NotFoundError("");
  return chunk;
}

absl::StatusOr<SharedResult> RedisConnection::get(StringRef key, const ScratchSpace &space) {
  timeLeft = baseAllowance;
  TAC_ASSIGN_OR_RETURN(std::string chunk, getChunk(key, 0));
  StringRef first = chunk;
  if (!first.consume_front(key) || first.size() < sizeof(uint64_t))
    return absl::DataLossError("");
  const uint64_t size = llvm::support::endian::read64le(first.begin());
  if (size > largestResult)
    return absl::DataLossError("");
  // A lack of room is no fault of Redis's, so it counts as a miss.
  absl::StatusOr<ScratchFile> file = space.createFile();
  if (!file.ok() || !space.append(*file, first.drop_front(sizeof size)).ok())
    return absl::NotFoundError("");
  for (uint64_t offset = chunkSize; offset < size; offset += chunkSize) {
    TAC_ASSIGN_OR_RETURN(chunk, getChunk(key, offset));
    if (!space.append(*file, chunk).ok())
      return absl::NotFoundError("");
  }
  absl::StatusOr<SharedResult> result = Result::open(*std::move(file));
  if (!result.ok() || (*result)->size() != size || !(*result)->isIntact())
    return absl::DataLossError("");
  return result;
}

absl::Status RedisConnection::put(StringRef key, const Result &result,
                                  std::chrono::seconds lifetime, const std::stop_token &stop) {
  timeLeft = baseAllowance;
  const std::string seconds = std::to_string(lifetime.count());
  // The first chunk goes last, so that a reader who finds it finds the rest.
  for (uint64_t offset = llvm::alignTo(result.size(), chunkSize);
       offset > 0 && !stop.stop_requested();) {
    offset -= chunkSize;
    std::string chunk(std::min(chunkSize, result.size() - offset), '\0');
    TAC_RETURN_IF_ERROR(result.file().read(offset, {chunk.data(), chunk.size()}));
    if (offset == 0) {
      std::string size(sizeof(uint64_t), '\0');
      llvm::support::endian::write64le(size.data(), result.size());
      chunk.insert(0, key.str() + size);
    }
    TAC_RETURN_IF_ERROR(command({"SET", chunkName(key, offset), chunk, "EX", seconds}).status());
  }
  return absl::OkStatus();
}

} // namespace tac
