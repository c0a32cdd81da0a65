#include "server/worker.h"

#include "server/sandbox.h"
#include "server/worker_channel.h"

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

/// The server's own environment may hold secrets.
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

  std::string name = "tac-server";
  std::string flag(workerFlag);
  const std::array<char *, 3> arguments = {name.data(), flag.data(), nullptr};
  const int error = posix_spawn(&process, program.c_str(), &files, &attributes, arguments.data(),
                                workerEnvironment().data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return error;
}

bool hasInput(const Descriptor &socket, int milliseconds) {
  pollfd wanted{.fd = socket.get(), .events = POLLIN};
  return poll(&wanted, 1, milliseconds) > 0;
}

absl::Status cannotStart(int error) {
  return absl::UnavailableError("the server cannot start a worker: " + llvm::sys::StrError(error));
}

} // namespace

absl::StatusOr<std::unique_ptr<Worker>> Worker::start(const std::string &program,
                                                      const ServiceLimits &limits) {
  FilePair ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    return cannotStart(errno);
  Descriptor own(ends[0]);
  // A worker that stops in the middle of a message must not hold the server's thread.
  const timeval patience{.tv_sec = 10};
  for (const int option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(own.get(), SOL_SOCKET, option, &patience, sizeof patience);
  pid_t process = 0;
  if (const int error = spawn(program, Descriptor(ends[1]).get(), process))
    return cannotStart(error);

  auto started = std::make_unique<Worker>(process, std::move(own), limits);
  if (!send(started->socket.get(), bytesOf(started->limits)))
    return started->bury();
  TAC_RETURN_IF_ERROR(started->awaitVerdict([] { return false; }));
  return started;
}

Worker::Worker(pid_t process, Descriptor socket, const ServiceLimits &limits)
    : process(process), socket(std::move(socket)), limits(limits) {}

Worker::~Worker() {
  if (process == 0)
    return;
  // Left to end by itself, it can report leaks.
  if (isSanitized && shutdown(socket.get(), SHUT_WR) == 0)
    hasInput(socket, 10'000);
  std::ignore = bury();
}

bool Worker::isReady() const { return process != 0 && !isSpent && !hasInput(socket, 0); }

absl::Status Worker::run(const v1::Job &job, const ScratchFile &model, const ScratchFile &output,
                         const std::function<bool()> &isCancelled) {
  const std::string bytes = job.SerializeAsString();
  Order order{bytes.size()};
  const FilePair files = {model.descriptor(), output.descriptor()};
  if (!send(socket.get(), bytesOf(order), bytes, &files))
    return bury();
  return awaitVerdict(isCancelled);
}

absl::Status Worker::awaitVerdict(const std::function<bool()> &isCancelled) {
  const auto deadline = std::chrono::steady_clock::now() + limits.jobTime;
  while (!hasInput(socket, /*milliseconds=*/20)) {
    const bool isLate = std::chrono::steady_clock::now() > deadline;
    if (!isLate && !isCancelled())
      continue;
    std::ignore = bury();
    return isLate ? absl::ResourceExhaustedError(text(
                        "the job ran past the server's limit of {0} s", limits.jobTime.count()))
                  : absl::CancelledError("the client has gone");
  }
  Verdict verdict{};
  if (!receive(socket.get(), bytesOf(verdict)) || verdict.messageSize > longestMessage)
    return bury();
  std::string message(verdict.messageSize, '\0');
  if (!receive(socket.get(), {message.data(), message.size()}))
    return bury();
  isSpent = verdict.isSpent;
  return {static_cast<absl::StatusCode>(verdict.code), message};
}

absl::Status Worker::bury() {
  kill(process, SIGKILL);
  int state = 0;
  llvm::sys::RetryAfterSignal(-1, waitpid, std::exchange(process, 0), &state, 0);
  const int signal = WIFSIGNALED(state) ? WTERMSIG(state) : 0;
  if (signal == SIGXFSZ)
    return absl::ResourceExhaustedError(
        text("the result is over the server's limit of {0} bytes", limits.resultBytes));
  if (signal == 0 && WEXITSTATUS(state) == exitOutOfMemory)
    return absl::ResourceExhaustedError(text(
        "the job needs more memory than the server's limit of {0} bytes", limits.jobMemoryBytes));
  // By an operator or for want of memory, so the job itself may be sound.
  if (signal == SIGKILL)
    return absl::UnavailableError("the job's worker was killed");
  return absl::InternalError(
      signal != 0 ? text("the job crashed its worker with SIG{0}", sigabbrev_np(signal))
                  : text("the job's worker exited with {0}", WEXITSTATUS(state)));
}

} // namespace tac
