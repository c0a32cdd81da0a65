#pragma once

// The servers that a client may call, and its policy for retries.

#include "client/client.h"

#include <tac/v1/service.grpc.pb.h>

namespace tac {

class Replicas {
public:
  explicit Replicas(ClientOptions given);

  ClientOptions options;
  /// Not OK if the options are bad.
  absl::Status status;
  /// One of each for each address.
  std::vector<std::shared_ptr<grpc::Channel>> channels;
  std::vector<std::unique_ptr<v1::PartitionerService::Stub>> stubs;
};

/// The attempts of one call. gRPC's own retries end once an answer begins or the request outgrows
/// a small buffer, which is too early for a model.
class Attempts {
public:
  /// Calls with the same `affinity` start at the same address, whose cache may then know them.
  Attempts(const Replicas &replicas, size_t affinity, std::string id = "",
           std::stop_token stop = {});

  /// Starts an attempt. The context lasts until the next.
  grpc::ClientContext &begin();
  v1::PartitionerService::Stub &stub() const { return *replicas.stubs[current]; }

  /// Ends an attempt, and returns its status as the user should see it.
  absl::Status end(const grpc::Status &status);

  /// Whether another attempt may succeed. Once every address has failed, this first waits for the
  /// back-off.
  bool shouldRetry(absl::Status &failure);

  /// Empty if the last attempt reached no server, or one from before servers told their version.
  const std::string &serverVersion() const { return version; }
  int count() const { return begun; }

private:
  bool wait();

  const Replicas &replicas;
  size_t current;
  std::string id;
  std::stop_token stop;
  std::chrono::system_clock::time_point deadline;
  std::optional<grpc::ClientContext> context;
  std::optional<std::stop_callback<std::function<void()>>> canceller;
  std::string version;
  int begun = 0;
  size_t failures = 0;
  int waits = 0;
};

} // namespace tac
