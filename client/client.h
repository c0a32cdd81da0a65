#pragma once

#include <absl/status/statusor.h>
#include <tac/v1/service.pb.h>

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string_view>

namespace tac {

class Replicas;

/// Certificates and the key are PEM text, not paths.
struct TlsOptions {
  /// The certificate authorities to trust. If empty, the system's are used.
  std::string authorities;
  /// The client's certificate and private key, for mutual TLS.
  std::string certificate;
  std::string key;
  /// The name that the server's certificate must have, if not the host in its address.
  std::string serverName;
};

struct ClientOptions {
  /// HOST:PORT of each replica. gRPC balances over the addresses that one name resolves to.
  std::vector<std::string> addresses;
  /// Use only servers of this release ("0.1.0") or this very build ("0.1.0+3fa41c0be27d").
  std::string serverVersion;
  /// How often to wait and try again once every address has been unreachable or busy.
  int retries = 5;
  /// The first wait. It doubles each time, up to 10 s, and up to half of it is cut at random.
  std::chrono::milliseconds backoff{100};
  /// For one call with all of its retries. Zero: no limit.
  std::chrono::milliseconds timeout{0};
  std::optional<TlsOptions> tls;
  /// A bearer token. Space around it is dropped. Without TLS it is sent only to loopback.
  std::string token;
};

/// A connection to `tac-server`. It may be used from many threads.
///
/// A fault of the request has the code and the message that it would have in process. Any other
/// error names the server.
class Client {
public:
  using ChunkHandler = std::function<void(std::string_view)>;
  /// Passes the chunks of one file to the handler, in order.
  using ChunkSource = std::function<void(const ChunkHandler &)>;
  /// Called once for each file, however often the call is retried. An error stops the call, and
  /// becomes its result.
  using ArtifactHandler = std::function<absl::Status(const v1::Artifact &, const ChunkSource &)>;
  /// The same, with a position in `Request::profiles`.
  using ProfileArtifactHandler =
      std::function<absl::Status(size_t, const v1::Artifact &, const ChunkSource &)>;

  struct Request {
    v1::Job job;
    std::string_view model;
    /// Runs the job for each of these, on one upload. Empty: once, with the job's own profile.
    std::vector<v1::ProfileChoice> profiles;
    /// Names the call in the server's log. Empty: a random one.
    std::string id;
    /// Cancels the call, and the server's work on it.
    std::stop_token stop;
  };

  struct Reply {
    /// One for each profile.
    std::vector<v1::JobSummary> summaries;
    /// No result had to be computed for this call.
    bool isCached = true;
    uint64_t uploadedBytes = 0;
    int attempts = 0;
  };

  /// `address` is HOST:PORT, or several with commas between. Connects on the first call.
  explicit Client(std::string address);
  /// Bad options are reported by each call.
  explicit Client(ClientOptions options);

  /// Discard the files unless the result is OK. A file's name never holds a path.
  absl::StatusOr<v1::JobSummary> partition(const v1::Job &job, std::string_view model,
                                           const ArtifactHandler &onArtifact) const;

  /// Like `partition`, but with several profiles, cancellation, and details of how the call went.
  absl::StatusOr<Reply> submit(const Request &request,
                               const ProfileArtifactHandler &onArtifact) const;

  absl::StatusOr<std::vector<v1::Profile>> listProfiles() const;

  absl::StatusOr<v1::GetServerInfoResponse> serverInfo() const;

private:
  std::shared_ptr<const Replicas> replicas;
};

/// The place of the error, if `status` came from a `Client` and the server gave one.
std::optional<v1::Diagnostic> diagnosticOf(const absl::Status &status);

} // namespace tac
