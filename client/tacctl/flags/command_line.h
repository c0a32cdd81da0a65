#pragma once

#include "client/tacctl/console.h"

#include <string>
#include <vector>

namespace tac::cli {

/// Runs `tacctl` with these arguments, prints any error, and returns the exit status. An argument
/// @FILE stands for the lines of FILE, if that exists. May run on many threads at once.
int runCommandLine(const std::vector<std::string> &arguments, const Console &console);

} // namespace tac::cli
