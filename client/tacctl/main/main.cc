#include "client/tacctl/exit_status.h"
#include "client/tacctl/flags/command_line.h"
#include "client/tacctl/main/persistent_worker.h"
#include "support/fast_start.h"
#include "worker/sandbox.h"

#include <llvm/ADT/StringExtras.h>

#include <csignal>

namespace {

int run(int argc, char **argv) {
  using namespace tac::cli;
  if (tac::isStartedAsWorker(argc, argv))
    return tac::serveAsWorker();
  // A limit on file size should end in an error that says so, not in a signal.
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);
  std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::erase(arguments, "--persistent_worker") > 0)
    return runBazelWorker(arguments);
  llvm::StringRef only = argc == 2 ? argv[1] : "";
  if (int input = 0; only.consume_front("--library_worker=") && llvm::to_integer(only, input))
    return runLibraryWorker(input);

  tac::useHugePagesForHeap();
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

} // namespace

int main(int argc, char **argv) {
  const int exitStatus = run(argc, argv);
  if (tac::isSanitized)
    return exitStatus;
  // Static destructors would only free memory.
  llvm::outs().flush();
  std::ignore = std::fflush(nullptr);
  std::_Exit(exitStatus);
}
