#pragma once

#include "client/tacctl/console.h"

namespace tac::cli {

constexpr int exitBadInput = 1;
constexpr int exitBadUsage = 2;
constexpr int exitServerFailed = 3;
constexpr int exitGateFailed = 4;

int exitStatusFor(const absl::Status &status);

void printError(const absl::Status &status, const Console &console);

} // namespace tac::cli
