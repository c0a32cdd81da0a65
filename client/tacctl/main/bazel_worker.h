#pragma once

#include <string>
#include <vector>

namespace tac::cli {

/// Serves Bazel's work requests from standard input until it ends, several at once if they have
/// ids. Each runs as `tacctl` with `commonArguments` and then its own. Returns the exit status.
int runBazelWorker(const std::vector<std::string> &commonArguments);

} // namespace tac::cli
