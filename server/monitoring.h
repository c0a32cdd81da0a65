#pragma once

#include "server/acceptor.h"

namespace tac {

/// Serves /metrics and /healthz over HTTP until the program ends, and returns the port. /healthz
/// answers 200 while `pulse` is alive, and else 503. Call it once.
absl::StatusOr<int> serveMonitoring(const std::string &address, const Metrics &metrics,
                                    std::shared_ptr<const Pulse> pulse);

} // namespace tac
