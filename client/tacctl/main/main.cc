#include "client/tacctl/exit_status.h"
#include "client/tacctl/flags/command_line.h"
#include "client/tacctl/main/bazel_worker.h"

#include <csignal>

int main(int argc, char **argv) {
  using namespace tac::cli;
  if (tac::isStartedAsWorker(argc, argv))
    return tac::serveAsWorker();
  // A limit on file size should end in an error that says so, not in a signal.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::erase(arguments, "--persistent_worker") > 0)
    return runBazelWorker(arguments);

  tac::WorkerPool workers;
  const int exitStatus = runCommandLine(arguments, {.local = {&workers}});
  llvm::outs().flush();
  const std::error_code error = llvm::outs().error();
  if (!error)
    return exitStatus;
  llvm::outs().clear_error();
  printError(absl::DataLossError("cannot write to standard output: " + error.message()), {});
  return exitStatus == 0 ? exitBadInput : exitStatus;
}
