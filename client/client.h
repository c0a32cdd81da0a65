#pragma once

#include <absl/status/statusor.h>
#include <tac/v1/service.pb.h>

#include <functional>
#include <memory>
#include <string_view>

namespace grpc {
class Channel;
} // namespace grpc

namespace tac {

/// A connection to `tac-server`. It may be used from many threads.
class Client {
public:
  using ChunkHandler = std::function<void(std::string_view)>;
  /// Passes the chunks of one file to the handler, in order.
  using ChunkSource = std::function<void(const ChunkHandler &)>;
  /// Called for each file. An error stops the call, and becomes its result.
  using ArtifactHandler = std::function<absl::Status(const v1::Artifact &, const ChunkSource &)>;

  /// `address` is HOST:PORT. Connects on the first call.
  explicit Client(std::string address);

  /// The files are whole only if the result is OK. A file's name never holds a path.
  absl::StatusOr<v1::JobSummary> partition(const v1::Job &job, std::string_view model,
                                           const ArtifactHandler &onArtifact) const;

  absl::StatusOr<std::vector<v1::Profile>> listProfiles() const;

private:
  std::string address;
  std::shared_ptr<grpc::Channel> channel;
};

} // namespace tac
