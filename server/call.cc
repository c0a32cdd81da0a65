#include "server/call.h"

#include "server/cache_key.h"
#include "server/log.h"

#include <grpc/grpc_security_constants.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>

namespace tac {
namespace {

llvm::StringRef metadata(const grpc::ServerContext &context, const char *key) {
  const auto found = context.client_metadata().find(key);
  if (found == context.client_metadata().end())
    return "";
  return {found->second.data(), found->second.size()};
}

std::string requestIdOf(const grpc::ServerContext &context) {
  const llvm::StringRef given = metadata(context, requestIdKey);
  const bool isUsable = !given.empty() && given.size() <= 128 && llvm::all_of(given, llvm::isPrint);
  return isUsable ? given.str() : newRequestId();
}

std::string hashOf(llvm::StringRef token) { return Digester().add(token).finish().hash(); }

/// Empty unless the client has shown a certificate.
std::string certificateDigest(const grpc::ServerContext &context) {
  const std::shared_ptr<const grpc::AuthContext> peer = context.auth_context();
  if (!peer)
    return "";
  const std::vector<grpc::string_ref> found =
      peer->FindPropertyValues(GRPC_X509_PEM_CERT_PROPERTY_NAME);
  return found.empty() ? "" : hashOf({found[0].data(), found[0].size()});
}

} // namespace

ServiceState::ServiceState(ServiceOptions given) : options(std::move(given)) {
  for (const std::string &token : options.tokens)
    tokenDigests.insert(hashOf(token));
}

Call::Call(ServiceState &state, grpc::ServerContext &context)
    : state(state), context(context), watch(state.watchdog, [&context] { context.TryCancel(); }),
      id(requestIdOf(context)) {
  context.AddTrailingMetadata(requestIdKey, id);
  context.AddTrailingMetadata(versionKey, serverVersion());
}

grpc::Status Call::handle(ServiceState &state, grpc::ServerContext &context, const char *method,
                          llvm::function_ref<absl::Status(Call &)> body) {
  Call call(state, context);
  absl::Status status = call.authenticate();
  if (status.ok()) {
    state.metrics.calls.Increment();
    const llvm::scope_exit leave([&] {
      --state.calls;
      state.metrics.calls.Decrement();
    });
    const unsigned most = state.options.limits.calls;
    status = ++state.calls > most
                 ? absl::UnavailableError(text("the server is busy: it has {0} calls", most))
                 : call.explain(body(call));
  }
  call.record(method, status);
  return toGrpc(status, call.errorContext);
}

absl::Status Call::authenticate() {
  std::string tokenDigest;
  if (!state.tokenDigests.empty()) {
    llvm::StringRef token = metadata(context, "authorization");
    if (!token.consume_front_insensitive("Bearer "))
      return absl::UnauthenticatedError("a bearer token is needed");
    tokenDigest = hashOf(token.trim());
    if (!state.tokenDigests.contains(tokenDigest))
      return absl::UnauthenticatedError("the token is not accepted");
  }
  if (!state.options.sharesCache)
    scope = tokenDigest + certificateDigest(context);
  return absl::OkStatus();
}

/// Says why a call was cancelled. Only the log sees this, as the client already has its status.
absl::Status Call::explain(absl::Status status) const {
  if (status.ok() || !isCancelled())
    return status;
  if (watch.hasFired())
    return absl::CancelledError("the client stalled");
  if (std::chrono::system_clock::now() >= context.deadline())
    return absl::DeadlineExceededError("the call's deadline has passed");
  return absl::CancelledError("the client has gone");
}

void Call::record(const char *method, const absl::Status &status) const {
  const Seconds elapsed = Watchdog::Clock::now() - start;
  const std::string code = absl::StatusCodeToString(status.code());
  state.metrics.requests.Add({{"method", method}, {"code", code}}).Increment();
  state.metrics.requestSeconds.Observe(elapsed.count());
  state.metrics.uploadedBytes.Increment(uploadedBytes);
  state.metrics.sentBytes.Increment(sentBytes);

  llvm::SmallVector<LogFields::value_type, 12> fields = {
      {"request_id", id},
      {"method", method},
      {"peer", forLog(context.peer())},
      {"code", code},
      {"duration_us", static_cast<int64_t>(elapsed.count() * 1e6)}};
  if (!errorContext.modelName.empty())
    fields.emplace_back("model", forLog(errorContext.modelName));
  if (!modelHash.empty())
    fields.append({{"digest", modelHash},
                   {"uploaded_bytes", uploadedBytes},
                   {"sent_bytes", sentBytes},
                   {"cached", cachedResults},
                   {"computed", computedResults}});
  if (!status.ok())
    fields.emplace_back("message", forLog(messageOf(status)));
  logEvent(absl::IsInternal(status) ? "error" : "info", "request", fields);
}

} // namespace tac
