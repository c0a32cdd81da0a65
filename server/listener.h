#pragma once

#include "server/settings.h"

namespace tac {

/// Serves until SIGTERM or SIGINT, and then until the calls in progress have ended or their time is
/// up. Call it before any thread is started.
absl::Status listenAndServe(const ServerFlags &flags, ServerSettings settings);

} // namespace tac
