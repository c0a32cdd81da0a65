#pragma once

#include "partitioner/job_limits.h"

#include <chrono>
#include <optional>
#include <string>
#include <vector>

namespace tac {

using Seconds = std::chrono::duration<double>;

constexpr uint64_t defaultModelBytes = uint64_t{16} << 30;

/// docs/server.md explains each.
struct ServiceLimits {
  uint64_t modelBytes = defaultModelBytes;
  JobLimits job = {.ops = 1'000'000, .nesting = 200, .tensorBytes = uint64_t{1} << 40};
  double effort = 1000;
  unsigned profiles = 32;

  /// These three hold only in worker processes.
  uint64_t resultBytes = uint64_t{64} << 30;
  uint64_t jobMemoryBytes = uint64_t{4} << 30;
  Seconds jobTime{600};

  /// Zero: one for each core, and at least two.
  unsigned jobs = 0;
  unsigned queue = 256;
  unsigned calls = 512;
  /// For a client to send or take 1 MiB, or the rest.
  Seconds stallTime{30};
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
  /// Empty: no token is asked for.
  std::vector<std::string> tokens;
  /// A program that calls `serveAsWorker`. Empty: jobs run in this process, and are not contained.
  std::string workerProgram;
};

} // namespace tac
