#pragma once

#include "client/tacctl/console.h"

namespace tac::cli {

constexpr int exitBadInput = 1;
constexpr int exitBadUsage = 2;
constexpr int exitServerFailed = 3;
constexpr int exitGateFailed = 4;

/// Whether an error of this code, if a server was used, is the server's and not the request's.
bool isServerFault(absl::StatusCode code);

int exitStatusFor(const absl::Status &status, bool usedServer);

void printError(const absl::Status &status, const Console &console);

} // namespace tac::cli
