#pragma once

#include "server/settings.h"

namespace tac {

/// Fails if OpenSSL cannot serve with these. gRPC reports that only for a port that it opens
/// itself, and would otherwise drop every connection.
absl::Status checkTls(const ServerTls &tls);

} // namespace tac
