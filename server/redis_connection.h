#pragma once

#include "server/options.h"
#include "server/result.h"
#include "server/scratch_space.h"

#include <stop_token>

struct redisContext; // NOLINT(readability-identifier-naming)

namespace tac {

/// Reads and writes results in Redis. Errors are UNAVAILABLE if the connection is lost, and
/// FAILED_PRECONDITION if Redis refuses a command.
///
/// A result is kept in chunks, so that neither side holds a large one in a buffer. "tac:KEY:0" has
/// the key, the size and the first chunk.
class RedisConnection {
public:
  /// A larger result would push out thousands of others.
  static constexpr uint64_t largestResult = uint64_t{512} << 20;

  /// The time that a transfer may take before it counts as slow, and what each MiB adds to it.
  static constexpr Seconds baseAllowance{0.4};
  static constexpr Seconds allowancePerMebibyte{0.05};

  static absl::StatusOr<std::unique_ptr<RedisConnection>> open(const RedisOptions &options);

  /// NOT_FOUND if a chunk is missing or comes too slowly, and DATA_LOSS if one is damaged.
  absl::StatusOr<SharedResult> get(llvm::StringRef key, const ScratchSpace &space);

  absl::Status put(llvm::StringRef key, const Result &result, std::chrono::seconds lifetime,
                   const std::stop_token &stop);

  /// Whether Redis's replies in the last `get` or `put` took longer than their allowance.
  bool wasSlow() const { return timeLeft.count() < 0; }

private:
  absl::StatusOr<std::string> command(llvm::ArrayRef<llvm::StringRef> words);
  absl::StatusOr<std::string> getChunk(llvm::StringRef key, uint64_t offset);

  std::unique_ptr<redisContext, void (*)(redisContext *)> context{nullptr, nullptr};
  Seconds timeLeft{};
};

} // namespace tac
