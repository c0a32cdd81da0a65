#include "worker/progress_guard.h"

#include "worker/sandbox.h"

#include <llvm/Support/ErrorHandling.h>

#include <atomic>
#include <csignal>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

namespace tac::worker {
namespace {

constexpr int ticksPerSecond = 10;

// Reading may take 3 s and 1 GiB, plus 1 s and 256 MiB for each MiB of the model.
constexpr uint64_t readingSeconds = 3;
constexpr uint64_t readingBytes = uint64_t{1} << 30;
constexpr uint64_t readingBytesPerByte = 256;
/// Any later step without progress may take this many times as long as reading.
constexpr uint64_t laterStepFactor = 20;

// Signal handlers read these.
std::atomic<pid_t> parent;
std::atomic<bool> isReading = false;
std::atomic<uint64_t> ticksSinceProgress = 0;
std::atomic<uint64_t> readingTickLimit = readingSeconds * ticksPerSecond;
std::atomic<uint64_t> readingPeakLimit = 0;

[[noreturn]] void exitWith(Fault fault) { _exit(static_cast<int>(fault)); }

void onTick(int /*signal*/) {
  if (getppid() != parent)
    _exit(EXIT_FAILURE);
  if (++ticksSinceProgress > readingTickLimit * (isReading ? 1 : laterStepFactor))
    exitWith(isReading ? Fault::HungWhileReading : Fault::Hung);
  if (isReading && peakResidentBytes() > readingPeakLimit)
    exitWith(Fault::GrewWhileReading);
}

void onCrash(int signal) {
  // Parts of LLVM use the null pointer that a failed malloc returns.
  if (errno == ENOMEM)
    exitWith(Fault::OutOfMemory);
  if (isReading)
    exitWith(Fault::CrashedWhileReading);
  // The default action is back in place, so this ends the process.
  std::ignore = raise(signal);
}

void handle(int signal, void (*handler)(int), int flags) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = flags;
  sigaction(signal, &action, nullptr);
}

} // namespace

void installProgressGuard() {
  std::set_new_handler([] { exitWith(Fault::OutOfMemory); });
  llvm::install_bad_alloc_error_handler(
      [](void *, const char *, bool) { exitWith(Fault::OutOfMemory); });
  if (!isSanitized) {
    // The handler needs a stack of its own to survive a stack overflow.
    static std::array<char, 1 << 16> space;
    const stack_t stack{.ss_sp = space.data(), .ss_size = space.size()};
    sigaltstack(&stack, nullptr);
    for (const int signal : {SIGABRT, SIGFPE, SIGILL, SIGSEGV, SIGTRAP})
      handle(signal, onCrash, SA_ONSTACK | SA_RESETHAND);
  }
  parent = getppid();
  handle(SIGPROF, onTick, SA_RESTART);
  constexpr timeval tick{.tv_usec = 1'000'000 / ticksPerSecond};
  const itimerval timer{.it_interval = tick, .it_value = tick};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

void reportJobStart(uint64_t modelBytes) {
  ticksSinceProgress = 0;
  readingTickLimit = (readingSeconds + (modelBytes >> 20)) * ticksPerSecond;
  readingPeakLimit = peakResidentBytes() + readingBytes + (readingBytesPerByte * modelBytes);
  isReading = true;
  errno = 0;
}

void reportProgress() {
  isReading.store(false, std::memory_order_relaxed);
  ticksSinceProgress.store(0, std::memory_order_relaxed);
}

uint64_t peakResidentBytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<uint64_t>(usage.ru_maxrss) << 10;
}

} // namespace tac::worker
