#pragma once

#include "client/client.h"
#include "client/tacctl/commands.h"

#include <map>
#include <mutex>

namespace tac::cli {

/// Keeps one client for each set of options. It may be used from many threads.
class Clients {
public:
  Client get(const ClientOptions &options);

private:
  std::mutex mutex;
  std::map<std::vector<std::string>, Client> byOptions;
};

/// Runs jobs on this machine or on a server, with the same result. It may be used from many
/// threads.
class Runner {
public:
  /// On this machine if `server` is empty. Reads the token and the certificates.
  static absl::StatusOr<Runner> open(const std::string &server, const ConnectionFlags &flags,
                                     const Console &console);

  absl::StatusOr<v1::JobSummary> run(const v1::Job &job, const ModelFile &model,
                                     ArtifactSink sink) const;

  absl::StatusOr<std::vector<v1::Profile>> builtinProfiles() const;

private:
  std::optional<Client> client;
  LocalJobs local;
  std::stop_token stop;
};

} // namespace tac::cli
