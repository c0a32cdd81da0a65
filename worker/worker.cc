#include "worker/worker.h"

#include "worker/channel.h"
#include "worker/progress_guard.h"
#include "worker/sandbox.h"

#include <llvm/Support/Errno.h>

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tac {
namespace {

using namespace worker;

/// The parent's environment may hold secrets.
std::vector<char *> workerEnvironment() {
  std::vector<char *> kept;
  for (char **entry = environ; *entry; ++entry)
    if (const llvm::StringRef name = llvm::StringRef(*entry).split('=').first;
        name == "LD_LIBRARY_PATH" || name.ends_with("SAN_OPTIONS"))
      kept.push_back(*entry);
  kept.push_back(nullptr);
  return kept;
}

/// Returns an errno.
int spawn(const std::string &program, int socket, pid_t &process) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  if (!isSanitized)
    posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  std::string name = "tac-worker";
  std::string flag(workerFlag);
  const std::array<char *, 3> arguments = {name.data(), flag.data(), nullptr};
  const int error = posix_spawn(&process, program.c_str(), &files, &attributes, arguments.data(),
                                workerEnvironment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

bool hasInput(int descriptor, int milliseconds) {
  pollfd wanted{.fd = descriptor, .events = POLLIN};
  return poll(&wanted, 1, milliseconds) > 0;
}

absl::Status cannotStart(int error) {
  return absl::UnavailableError("cannot start a worker: " + llvm::sys::StrError(error));
}

absl::Status damaged(const char *effect) {
  return invalid("the file is damaged: reading it {0}", effect);
}

absl::Status reasonForExit(int exitStatus, const WorkerLimits &limits) {
  switch (static_cast<Fault>(exitStatus)) {
  case Fault::OutOfMemory:
    return absl::ResourceExhaustedError(
        limits.memoryBytes == JobLimits::none
            ? "the job needs more memory than is available"
            : text("the job needs more memory than the server's limit of {0} bytes",
                   limits.memoryBytes));
  case Fault::Hung:
    return absl::ResourceExhaustedError("the job made no progress for too long, and was stopped");
  case Fault::CrashedWhileReading:
    return damaged("crashed the parser");
  case Fault::HungWhileReading:
    return damaged("took far longer than its size explains");
  case Fault::GrewWhileReading:
    return damaged("took far more memory than its size explains");
  }
  return absl::InternalError(text("the job's worker exited with {0}", exitStatus));
}

absl::Status reasonForSignal(int signal, const WorkerLimits &limits) {
  if (signal == SIGXFSZ)
    return absl::ResourceExhaustedError(
        text("the result is over the server's limit of {0} bytes", limits.resultBytes));
  // An operator or the kernel's out-of-memory killer did this, so the job itself may be sound.
  if (signal == SIGKILL)
    return absl::UnavailableError("the job's worker was killed");
  return absl::InternalError(text("the job crashed its worker with SIG{0}", sigabbrev_np(signal)));
}

} // namespace

absl::StatusOr<std::unique_ptr<Worker>> Worker::start(const std::string &program,
                                                      const WorkerLimits &limits) {
  FilePair ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return cannotStart(errno);
  Descriptor own(ends[0]);
  // A worker that stops in the middle of a message must not hold its parent's thread.
  const timeval patience{.tv_sec = 10};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(own.get(), SOL_SOCKET, option, &patience, sizeof patience);
  pid_t process = 0;
  if (const int error = spawn(program, Descriptor(ends[1]).get(), process))
    return cannotStart(error);

  auto started = std::make_unique<Worker>(process, std::move(own), limits);
  if (!send(started->socket.get(), bytesOf(started->limits)))
    return started->reap();
  TAC_RETURN_IF_ERROR(started->awaitVerdict({}));
  return started;
}

Worker::Worker(pid_t process, Descriptor socket, const WorkerLimits &limits)
    : process(process), socket(std::move(socket)), limits(limits) {}

Worker::~Worker() {
  if (process == 0)
    return;
  // Left to end by itself, it can report leaks.
  if (isSanitized && !isBusy && shutdown(socket.get(), SHUT_WR) == 0)
    hasInput(socket.get(), 10'000);
  std::ignore = reap();
}

bool Worker::isReady() const {
  return process != 0 && !isBusy && !isSpent && !hasInput(socket.get(), 0);
}

absl::Status Worker::submit(Task task, const v1::Job &job, const ScratchFile &model,
                            const ScratchFile &output) {
  isBusy = true;
  jobStart = std::chrono::steady_clock::now();
  modelName = job.model_name().empty() ? "model" : job.model_name();
  const std::string bytes = job.SerializeAsString();
  Order order{task, bytes.size()};
  const FilePair files = {model.descriptor(), output.descriptor()};
  return send(socket.get(), bytesOf(order), bytes, &files) ? absl::OkStatus() : reap();
}

absl::Status Worker::awaitInput(int descriptor, const IsCancelled &isCancelled) {
  while (!hasInput(descriptor, /*milliseconds=*/20)) {
    const bool isLate = std::chrono::steady_clock::now() - jobStart > limits.jobTime;
    if (!isLate && !(isCancelled && isCancelled()))
      continue;
    std::ignore = reap();
    return isLate ? absl::ResourceExhaustedError(text(
                        "the job ran past the server's limit of {0} s", limits.jobTime.count()))
                  : absl::CancelledError("the job was cancelled");
  }
  return absl::OkStatus();
}

absl::Status Worker::awaitVerdict(const IsCancelled &isCancelled) {
  TAC_RETURN_IF_ERROR(awaitInput(socket.get(), isCancelled));
  const std::optional<Verdict> verdict = receiveVerdict(socket.get());
  if (!verdict)
    return reap();
  isBusy = false;
  isSpent = verdict->isSpent;
  return verdict->status;
}

absl::Status Worker::reap() {
  kill(process, SIGKILL);
  int state = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(process, 0), &state, 0);
  const absl::Status reason = WIFSIGNALED(state) ? reasonForSignal(WTERMSIG(state), limits)
                                                 : reasonForExit(WEXITSTATUS(state), limits);
  return isBusy ? at(inFile(modelName), reason) : reason;
}

} // namespace tac
