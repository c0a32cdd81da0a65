#pragma once

// A process that runs jobs one at a time. MLIR's parsers trust their input, so a request can make
// one crash, loop or take all memory; then only that process is lost.

#include "server/options.h"
#include "server/scratch_file.h"

#include <tac/v1/job.pb.h>

#include <functional>

namespace tac {

/// The only argument of a worker's program.
constexpr std::string_view workerFlag = "--worker";

/// A worker's `main`. Its standard input is the socket to the server.
int serveAsWorker();

/// The server's end of a worker.
class Worker {
public:
  /// Returns once the process has confined itself.
  static absl::StatusOr<std::unique_ptr<Worker>> start(const std::string &program,
                                                       const ServiceLimits &limits);
  Worker(pid_t process, Descriptor socket, const ServiceLimits &limits);
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker();

  /// As `writeResult`. Kills the process if the job is cancelled or out of time.
  absl::Status run(const v1::Job &job, const ScratchFile &model, const ScratchFile &output,
                   const std::function<bool()> &isCancelled);

  /// Whether it can take another job.
  bool isReady() const;

private:
  absl::Status awaitVerdict(const std::function<bool()> &isCancelled);
  /// Ends the process, and says why it had died.
  absl::Status bury();

  pid_t process;
  Descriptor socket;
  ServiceLimits limits;
  bool isSpent = false;
};

} // namespace tac
