#pragma once

// tac-server's flags, and the files that they name.

#include "server/options.h"
#include "support/status.h"

namespace tac {

struct ServerFlags {
  std::string address = "127.0.0.1:50051";
  std::string metricsAddress;
  std::string certificateFile;
  std::string keyFile;
  std::string clientAuthoritiesFile;
  std::string tokenFile;
  bool isInsecure = false;
  bool hasPublicMetrics = false;
  std::string cache = "embedded";
  std::string cachePasswordFile;
  std::chrono::seconds cacheLifetime = RedisOptions().lifetime;
  Seconds drainTime{20};
  ServiceOptions service;
};

/// PEM text. All empty without TLS.
struct ServerTls {
  std::string certificate;
  std::string key;
  std::string clientAuthorities;
};

struct ServerSettings {
  ServiceOptions service;
  ServerTls tls;
};

/// Reads the secrets, and refuses to be open to the network by mistake. No error quotes a secret.
absl::StatusOr<ServerSettings> loadSettings(const ServerFlags &flags);

/// redis://[USER@]HOST[:PORT][/DATABASE]
absl::StatusOr<RedisOptions> parseRedisUrl(llvm::StringRef url);

/// One on each line. Blank lines, and those that start with #, are skipped.
absl::StatusOr<std::vector<std::string>> parseTokens(llvm::StringRef contents,
                                                     llvm::StringRef fileName);

} // namespace tac
