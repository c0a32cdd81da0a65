#pragma once

// A process that runs jobs one at a time. MLIR's parsers trust their input, so a model can make one
// crash, loop or take all memory; then only that process is lost.

#include "worker/limits.h"
#include "worker/task.h"

namespace tac {

/// The only argument of a worker's program.
constexpr std::string_view workerFlag = "--worker";

/// The running program, even after an upgrade has replaced its file.
constexpr const char *thisProgram = "/proc/self/exe";

/// A program that starts itself as a worker asks this first in `main`, and then calls the next.
bool isStartedAsWorker(int argc, char **argv);

/// A worker's `main`. Its standard input is the socket to its parent.
int serveAsWorker();

/// The parent's end of a worker.
class Worker {
public:
  using IsCancelled = std::function<bool()>;

  /// Returns once the process has confined itself.
  static absl::StatusOr<std::unique_ptr<Worker>> start(const std::string &program,
                                                       const WorkerLimits &limits);
  Worker(pid_t process, Descriptor socket, const WorkerLimits &limits);
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker();

  /// Makes the worker call `runTask`. `output` may be a pipe, which it closes when it is done.
  absl::Status submit(Task task, const v1::Job &job, const ScratchFile &model,
                      const ScratchFile &output);

  /// Waits until `descriptor` can be read. Kills the worker if the job is cancelled or out of time.
  absl::Status awaitInput(int descriptor, const IsCancelled &isCancelled);

  /// Waits for the status of the task, or for the reason why the worker died.
  absl::Status awaitVerdict(const IsCancelled &isCancelled);

  /// Whether it can take another job.
  bool isReady() const;

private:
  /// Ends the process, and says why it had died.
  absl::Status reap();

  pid_t process;
  Descriptor socket;
  WorkerLimits limits;
  std::string modelName;
  std::chrono::steady_clock::time_point jobStart = std::chrono::steady_clock::now();
  bool isBusy = false;
  bool isSpent = false;
};

} // namespace tac
