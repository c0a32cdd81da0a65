#include "server/result.h"
#include "server/sandbox.h"
#include "server/warm_context.h"
#include "server/worker.h"
#include "server/worker_channel.h"

#include <llvm/Support/ErrorHandling.h>

#include <csignal>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tac {
namespace {

using namespace worker;

long peakKibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

bool sendVerdict(const absl::Status &status, bool isSpent) {
  const llvm::StringRef message = messageOf(status).take_front(longestMessage);
  Verdict verdict{static_cast<uint32_t>(status.code()), static_cast<uint32_t>(message.size()),
                  isSpent};
  return send(STDIN_FILENO, bytesOf(verdict), message);
}

absl::Status confine(const ServiceLimits &limits) {
  std::set_new_handler([] { _exit(exitOutOfMemory); });
  llvm::install_bad_alloc_error_handler([](void *, const char *, bool) { _exit(exitOutOfMemory); });
  // Parts of LLVM use the null that a failed malloc gives. Any other fault comes again, and kills.
  struct sigaction onFault{};
  onFault.sa_flags = SA_RESETHAND;
  onFault.sa_handler = [](int) {
    if (errno == ENOMEM)
      _exit(exitOutOfMemory);
  };
  if (!isSanitized)
    sigaction(SIGSEGV, &onFault, nullptr);
  // A signal to the whole process group or service is for the server, which lets jobs finish.
  std::ignore = signal(SIGINT, SIG_IGN);
  std::ignore = signal(SIGTERM, SIG_IGN);
  TAC_RETURN_IF_ERROR(limitResources(limits));
  return isSanitized ? absl::OkStatus() : denySystemAccess();
}

} // namespace

int serveAsWorker() {
  prctl(PR_SET_NAME, "tac-worker");
  ServiceLimits limits;
  if (!receive(STDIN_FILENO, bytesOf(limits)))
    return EXIT_FAILURE;
  const absl::Status confinement = confine(limits);
  if (!sendVerdict(confinement, false) || !confinement.ok())
    return EXIT_FAILURE;

  // The peak starts at the server's, from before exec.
  const long spentAt = peakKibibytes() + (long{256} << 10);
  WarmContext context;
  Order order{};
  FilePair files{};
  while (receive(STDIN_FILENO, bytesOf(order), &files)) {
    const ScratchFile model{Descriptor(files[0])};
    const ScratchFile output{Descriptor(files[1])};
    std::vector<char> bytes(order.jobSize);
    v1::Job job;
    if (!receive(STDIN_FILENO, bytes) || !job.ParseFromArray(bytes.data(), bytes.size()))
      return EXIT_FAILURE;
    // The server keeps the time. This is for a worker whose server was killed.
    alarm(static_cast<unsigned>(limits.jobTime.count()) + 5);
    errno = 0;
    const absl::Status status = writeResult(job, model, limits.job, output, {}, &context);
    alarm(0);
    if (!sendVerdict(status, peakKibibytes() > spentAt))
      return EXIT_FAILURE;
  }
  return EXIT_SUCCESS;
}

} // namespace tac
