#include "worker/channel.h"
#include "worker/progress_guard.h"
#include "worker/sandbox.h"
#include "worker/worker.h"

#include <csignal>
#include <sys/prctl.h>
#include <unistd.h>

namespace tac {
namespace {

using namespace worker;

/// A worker that has grown by this much makes way for a new one.
constexpr uint64_t mostGrowth = uint64_t{256} << 20;

absl::Status confine(const WorkerLimits &limits) {
  installProgressGuard();
  // A signal to the whole process group is for the parent, which decides whether jobs may finish.
  std::ignore = signal(SIGINT, SIG_IGN);
  std::ignore = signal(SIGTERM, SIG_IGN);
  TAC_RETURN_IF_ERROR(limitResources(limits));
  return limits.isSandboxed && !isSanitized ? denySystemAccess() : absl::OkStatus();
}

/// Closes both files before it returns.
Verdict serve(Task task, llvm::ArrayRef<char> jobBytes, FilePair files, const JobLimits &limits) {
  const ScratchFile output{Descriptor(files[1])};
  const absl::StatusOr<Mapping> model = Mapping::of(ScratchFile(Descriptor(files[0])));
  if (!model.ok())
    return {model.status()};
  v1::Job job;
  if (!job.ParseFromArray(jobBytes.data(), jobBytes.size()))
    return {invalid("an option holds text that is not UTF-8")};
  reportJobStart(model->bytes().size());
  const absl::Status status = runTask(task, job, model->bytes(), limits, output, [] {
    reportProgress();
    return false;
  });
  reportProgress();
  // A damaged model may have corrupted the heap, and the next job must not pay for that.
  return {.status = status, .isSpent = !status.ok() && needsIsolation(model->bytes())};
}

} // namespace

bool isStartedAsWorker(int argc, char **argv) { return argc == 2 && argv[1] == workerFlag; }

int serveAsWorker() {
  prctl(PR_SET_NAME, "tac-worker");
  WorkerLimits limits;
  if (!receive(STDIN_FILENO, bytesOf(limits)))
    return EXIT_FAILURE;
  const absl::Status confinement = confine(limits);
  if (!sendVerdict(STDIN_FILENO, {confinement}) || !confinement.ok())
    return EXIT_FAILURE;

  const uint64_t spentAt = peakResidentBytes() + mostGrowth;
  Order order{};
  FilePair files{};
  while (receive(STDIN_FILENO, bytesOf(order), &files)) {
    std::vector<char> bytes(order.jobSize);
    if (!receive(STDIN_FILENO, bytes))
      return EXIT_FAILURE;
    Verdict verdict = serve(order.task, bytes, files, limits.job);
    verdict.isSpent |= peakResidentBytes() > spentAt;
    if (!sendVerdict(STDIN_FILENO, verdict))
      return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

} // namespace tac
