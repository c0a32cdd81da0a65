#pragma once

// Both workers serve the requests of proto/bazel/worker.proto from standard input until it ends,
// several at once if they have ids. Each runs as `tacctl` with its arguments. They return the exit
// status.

#include <string>
#include <vector>

namespace tac::cli {

/// For Bazel. `commonArguments` go before each request's. A response holds all that was printed.
int runBazelWorker(const std::vector<std::string> &commonArguments);

/// For the Python package. A response holds only standard output, where `--json` adds to the text
/// and does not replace it. Errors and progress go to standard error as they come, and "-" reads
/// the descriptor `input`. Requests that are running when the caller goes away are ended.
int runLibraryWorker(int input);

} // namespace tac::cli
