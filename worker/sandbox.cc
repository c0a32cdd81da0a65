#include "worker/sandbox.h"

#include "support/status.h"

#include <llvm/Support/Errno.h>

#include <sched.h>
#include <seccomp.h>
#include <sys/resource.h>
#include <unistd.h>

namespace tac {
namespace {

// clang-format off
constexpr std::array harmlessCalls = {
    SCMP_SYS(read), SCMP_SYS(pread64), SCMP_SYS(write), SCMP_SYS(writev), SCMP_SYS(lseek),
    SCMP_SYS(close), SCMP_SYS(recvmsg), SCMP_SYS(sendmsg),
    SCMP_SYS(brk), SCMP_SYS(mmap), SCMP_SYS(munmap), SCMP_SYS(mremap), SCMP_SYS(mprotect),
    SCMP_SYS(madvise), SCMP_SYS(futex), SCMP_SYS(rseq), SCMP_SYS(set_robust_list),
    SCMP_SYS(sched_yield), SCMP_SYS(sched_getaffinity), SCMP_SYS(getrandom),
    SCMP_SYS(clock_gettime), SCMP_SYS(gettimeofday), SCMP_SYS(getrusage),
    SCMP_SYS(getppid), SCMP_SYS(getpid), SCMP_SYS(gettid), SCMP_SYS(rt_sigaction),
    SCMP_SYS(rt_sigprocmask), SCMP_SYS(rt_sigreturn), SCMP_SYS(restart_syscall), SCMP_SYS(exit),
    SCMP_SYS(exit_group)};
// clang-format on

absl::Status cannot(const char *what, int error) {
  return absl::UnavailableError(text("a worker cannot {0}: {1}", what, llvm::sys::StrError(error)));
}

} // namespace

absl::Status denySystemAccess() {
  const std::unique_ptr<void, decltype(&seccomp_release)> filter(
      seccomp_init(SCMP_ACT_ERRNO(EPERM)), seccomp_release);
  int error = 0;
  const auto add = [&](uint32_t action, int call, std::initializer_list<scmp_arg_cmp> conditions) {
    if (error == 0)
      error =
          seccomp_rule_add_array(filter.get(), action, call, conditions.size(), conditions.begin());
  };
  for (const int call : harmlessCalls)
    add(SCMP_ACT_ALLOW, call, {});
  // For abort.
  add(SCMP_ACT_ALLOW, SCMP_SYS(tgkill), {{0, SCMP_CMP_EQ, static_cast<scmp_datum_t>(getpid())}});
  // Threads only. A filter cannot see the flags of clone3, and on ENOSYS libc uses clone.
  add(SCMP_ACT_ALLOW, SCMP_SYS(clone), {{0, SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD}});
  add(SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), {});
  if (error == 0)
    error = seccomp_load(filter.get());
  return error == 0 ? absl::OkStatus() : cannot("install its seccomp filter", -error);
}

absl::Status limitResources(const WorkerLimits &limits) {
  // RLIMIT_DATA leaves out mapped models, which cost no memory of their own.
  for (const auto &[resource, wanted] :
       {std::pair(RLIMIT_DATA, isSanitized ? RLIM_INFINITY : limits.memoryBytes),
        std::pair(RLIMIT_FSIZE, limits.resultBytes), std::pair(RLIMIT_CORE, rlim_t{0})}) {
    rlimit limit{};
    getrlimit(resource, &limit);
    limit.rlim_cur = limit.rlim_max = std::min(wanted, limit.rlim_cur);
    if (setrlimit(resource, &limit) != 0)
      return cannot("limit its resources", errno);
  }
  return absl::OkStatus();
}

} // namespace tac
