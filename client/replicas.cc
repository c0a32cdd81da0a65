#include "client/replicas.h"

#include "client/protocol.h"

#include <absl/random/random.h>
#include <absl/strings/cord.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_split.h>
#include <grpcpp/channel.h>
#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>

#include <thread>

namespace tac {
namespace {

using Clock = std::chrono::system_clock;

constexpr const char *diagnosticType = "type.googleapis.com/tac.v1.Diagnostic";

/// gRPC aborts on metadata with control characters.
bool fitsInMetadata(const std::string &value) {
  return std::ranges::all_of(value, absl::ascii_isgraph);
}

absl::Status check(const ClientOptions &options) {
  if (options.addresses.empty())
    return absl::InvalidArgumentError("no server address was given");
  if (!fitsInMetadata(options.token))
    return absl::InvalidArgumentError("a token must be one word of printable ASCII");
  if (options.tls && options.tls->certificate.empty() != options.tls->key.empty())
    return absl::InvalidArgumentError("a client certificate and its key must be given together");
  for (const std::string &address : options.addresses)
    if (!options.token.empty() && !options.tls && !isLoopback(address))
      return absl::InvalidArgumentError(
          absl::StrCat("without TLS, the token would travel in the clear to ", address));
  return absl::OkStatus();
}

std::shared_ptr<grpc::Channel> connect(const std::string &address, const ClientOptions &options) {
  grpc::ChannelArguments arguments;
  // An HTTP proxy in the environment is meant for downloads, not for a build farm's own server.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  // Otherwise a new client would inherit the back-off of an old one.
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetLoadBalancingPolicyName("round_robin");
  // gRPC fails calls at once while it waits to reconnect, so its back-off must not outlast the
  // client's.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Despite its name, the time that one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 5000);
  // Keepalive pings detect a server that disappears during a call.
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 20'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  if (!options.tls)
    return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
  const TlsOptions &tls = *options.tls;
  if (!tls.serverName.empty())
    arguments.SetSslTargetNameOverride(tls.serverName);
  return grpc::CreateCustomChannel(
      address, grpc::SslCredentials({tls.authorities, tls.key, tls.certificate}), arguments);
}

bool isFaultOfRequest(absl::StatusCode code) {
  return code == absl::StatusCode::kInvalidArgument ||
         code == absl::StatusCode::kFailedPrecondition ||
         code == absl::StatusCode::kResourceExhausted;
}

absl::Status withDiagnostic(absl::Status status, const std::string &details) {
  if (v1::ErrorStatus error; error.ParseFromString(details))
    for (const google::protobuf::Any &detail : error.details())
      if (detail.type_url() == diagnosticType)
        status.SetPayload(diagnosticType, absl::Cord(detail.value()));
  return status;
}

} // namespace

std::optional<v1::Diagnostic> diagnosticOf(const absl::Status &status) {
  const auto payload = status.GetPayload(diagnosticType);
  if (v1::Diagnostic diagnostic; payload && diagnostic.ParseFromString(std::string(*payload)))
    return diagnostic;
  return std::nullopt;
}

Replicas::Replicas(ClientOptions given) : options(std::move(given)) {
  for (const std::string &list : std::exchange(options.addresses, {})) {
    // gRPC splits these lists of addresses itself.
    if (list.starts_with("ipv4:") || list.starts_with("ipv6:"))
      options.addresses.push_back(list);
    else
      for (const auto address : absl::StrSplit(list, ',', absl::SkipWhitespace()))
        options.addresses.emplace_back(absl::StripAsciiWhitespace(address));
  }
  if (options.token.starts_with("\xEF\xBB\xBF"))
    options.token.erase(0, 3);
  absl::StripAsciiWhitespace(&options.token);
  status = check(options);
  if (status.ok())
    for (const std::string &address : options.addresses)
      stubs.push_back(
          v1::PartitionerService::NewStub(channels.emplace_back(connect(address, options))));
}

Attempts::Attempts(const Replicas &replicas, size_t affinity, std::string id, std::stop_token stop)
    : replicas(replicas), current(affinity % replicas.stubs.size()),
      id(!id.empty() && fitsInMetadata(id) ? std::move(id) : newRequestId()), stop(std::move(stop)),
      deadline(replicas.options.timeout.count() > 0 ? Clock::now() + replicas.options.timeout
                                                    : Clock::time_point::max()) {}

grpc::ClientContext &Attempts::begin() {
  ++begun;
  canceller.reset();
  context.emplace();
  context->set_deadline(deadline);
  context->AddMetadata(requestIdKey, id);
  if (!replicas.options.token.empty())
    context->AddMetadata("authorization", "Bearer " + replicas.options.token);
  canceller.emplace(stop, [this] { context->TryCancel(); });
  return *context;
}

absl::Status Attempts::end(const grpc::Status &status) {
  const auto &trailers = context->GetServerTrailingMetadata();
  const auto found = trailers.find(versionKey);
  version = found == trailers.end() ? "" : std::string(found->second.begin(), found->second.end());

  auto code = static_cast<absl::StatusCode>(status.error_code());
  const std::string server = "server " + replicas.options.addresses[current];
  const std::string &wanted = replicas.options.serverVersion;
  const bool hasAnswered = status.ok() || isFaultOfRequest(code);
  // Another replica may have the version, as in a rolling upgrade.
  if (hasAnswered && !versionMatches(wanted, version))
    return absl::UnavailableError(absl::StrCat(
        server, ": its version is ", version.empty() ? "unknown" : version, ", not ", wanted));
  if (hasAnswered)
    return withDiagnostic({code, status.error_message()}, status.error_details());
  if (stop.stop_requested())
    return absl::CancelledError("the call was cancelled");
  // Without the server's trailers, these come from a stream that broke.
  if (code == absl::StatusCode::kCancelled ||
      (version.empty() &&
       (code == absl::StatusCode::kUnknown || code == absl::StatusCode::kInternal)))
    code = absl::StatusCode::kUnavailable;
  return {code, absl::StrCat(server, ": ", status.error_message(),
                             version.empty() ? "" : " (request " + id + ")")};
}

bool Attempts::shouldRetry(absl::Status &failure) {
  if (!absl::IsUnavailable(failure))
    return false;
  current = (current + 1) % replicas.stubs.size();
  if (++failures % replicas.stubs.size() != 0 || wait())
    return true;
  if (stop.stop_requested())
    failure = absl::CancelledError("the call was cancelled");
  return false;
}

bool Attempts::wait() {
  if (waits >= replicas.options.retries)
    return false;
  constexpr std::chrono::milliseconds longest(10'000);
  const auto full = std::min(replicas.options.backoff * (1 << std::min(waits++, 20)), longest);
  absl::InsecureBitGen random;
  const auto until = Clock::now() + (full * absl::Uniform(random, 50, 101) / 100);
  if (until >= deadline)
    return false;
  for (size_t turn = 0; Clock::now() < until && !stop.stop_requested(); ++turn) {
    const auto slice = std::min(until, Clock::now() + std::chrono::milliseconds(20));
    // gRPC makes progress on a connection only while some thread waits for it.
    replicas.channels[turn % replicas.channels.size()]->WaitForConnected(slice);
    std::this_thread::sleep_until(slice);
  }
  return !stop.stop_requested();
}

} // namespace tac
