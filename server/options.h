#pragma once

#include "worker/limits.h"

#include <llvm/Support/Threading.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tac {

constexpr uint64_t defaultModelBytes = uint64_t{16} << 30;

/// docs/server.md explains each.
struct ServiceLimits {
  uint64_t modelBytes = defaultModelBytes;
  JobLimits job = {.ops = 1'000'000, .nesting = 200, .tensorBytes = uint64_t{1} << 40};
  double effort = 1000;
  unsigned profiles = 32;

  /// These three apply only to worker processes.
  uint64_t resultBytes = uint64_t{64} << 30;
  uint64_t jobMemoryBytes = uint64_t{4} << 30;
  Seconds jobTime{600};

  /// Zero: see `jobCount`.
  unsigned jobs = 0;
  unsigned queue = 256;
  unsigned calls = 512;
  /// The time that a client may take to send or receive each MiB.
  Seconds stallTime{30};

  /// By default one for each core, and at least two, so that one slow job does not stop all others.
  unsigned jobCount() const {
    return jobs > 0 ? jobs : std::max(2U, llvm::hardware_concurrency().compute_thread_count());
  }
};

struct RedisOptions {
  std::string host;
  int port = 6379;
  int database = 0;
  std::string user;
  std::string password;
  std::chrono::seconds lifetime = std::chrono::days(7);
};

struct ServiceOptions {
  ServiceLimits limits;
  /// Zero turns the embedded cache off.
  uint64_t cacheBytes = uint64_t{1} << 30;
  std::optional<RedisOptions> redis;
  /// Whether a client may get results that were computed for another token or certificate.
  bool sharesCache = false;
  /// Empty: no token is asked for.
  std::vector<std::string> tokens;
  /// A program that calls `serveAsWorker`. Empty: jobs run in this process, and are not contained.
  std::string workerProgram;
};

} // namespace tac
