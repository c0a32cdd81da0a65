#include "client/tacctl/runner.h"

#include "hardware/profile.h"
#include "support/text.h"

#include <llvm/Support/Process.h>

namespace tac::cli {
namespace {

/// A file that is named but empty must not pass for one that is not named.
absl::StatusOr<std::string> readIfNamed(const std::string &path) {
  if (path.empty())
    return "";
  TAC_ASSIGN_OR_RETURN(const std::string contents, readTextFile(path));
  if (withoutByteOrderMark(contents).trim().empty())
    return invalid("{0} is empty", quote(path));
  return withoutByteOrderMark(contents).str();
}

absl::StatusOr<ClientOptions> optionsFor(const std::string &server, const ConnectionFlags &flags) {
  constexpr double longestSeconds = 1e6;
  if (!(flags.timeoutSeconds >= 0 && flags.timeoutSeconds <= longestSeconds))
    return badUsage(text("--timeout must be from 0 to {0:F0}", longestSeconds));
  if (flags.tlsCertificate.empty() != flags.tlsKey.empty())
    return badUsage("--tls-cert and --tls-key go together");
  ClientOptions options{.addresses = {server}, .serverVersion = flags.serverVersion};
  options.retries = std::min<int64_t>(flags.retries.value_or(options.retries), INT_MAX);
  options.timeout = std::chrono::ceil<std::chrono::milliseconds>(
      std::chrono::duration<double>(flags.timeoutSeconds));
  TAC_ASSIGN_OR_RETURN(options.token, readIfNamed(flags.tokenFile));
  if (options.token.empty())
    options.token = llvm::sys::Process::GetEnv("TAC_TOKEN").value_or("");

  TlsOptions tls{.serverName = flags.tlsServerName};
  TAC_ASSIGN_OR_RETURN(tls.authorities, readIfNamed(flags.tlsAuthorities));
  TAC_ASSIGN_OR_RETURN(tls.certificate, readIfNamed(flags.tlsCertificate));
  TAC_ASSIGN_OR_RETURN(tls.key, readIfNamed(flags.tlsKey));
  if (flags.tls || !tls.authorities.empty() || !tls.key.empty() || !tls.serverName.empty())
    options.tls = std::move(tls);
  return options;
}

/// Gives a client's error the kind and the place that it would have in this process.
template <typename Value>
absl::StatusOr<Value> fromServer(absl::StatusOr<Value> answer) {
  using enum absl::StatusCode;
  absl::Status status = answer.status();
  if (status.ok() || kindOf(status) != ErrorKind::BadInput)
    return answer;
  // The last two come from writing the files that the server sent.
  if (!llvm::is_contained(
          {kInvalidArgument, kFailedPrecondition, kResourceExhausted, kNotFound, kDataLoss},
          status.code()))
    return withKind(ErrorKind::Server, status);
  const std::optional<v1::Diagnostic> found = diagnosticOf(status);
  if (!found || (found->file().empty() && found->field().empty()))
    return status;
  const auto ifSet = [](int64_t number) {
    return number > 0 ? std::optional(number) : std::nullopt;
  };
  return withPlace({printable(found->file()), ifSet(found->line()), ifSet(found->column()),
                    printable(found->field())},
                   status);
}

} // namespace

Client Clients::get(const ClientOptions &options) {
  std::vector<std::string> key = {options.serverVersion, std::to_string(options.retries),
                                  std::to_string(options.timeout.count()), options.token,
                                  llvm::join(options.addresses, ",")};
  if (const std::optional<TlsOptions> &tls = options.tls)
    key.insert(key.end(), {tls->authorities, tls->certificate, tls->key, tls->serverName});
  const std::scoped_lock lock(mutex);
  return byOptions.try_emplace(std::move(key), options).first->second;
}

absl::StatusOr<Runner> Runner::open(const std::string &server, const ConnectionFlags &flags,
                                    const Console &console) {
  Runner runner;
  runner.local = console.local;
  runner.stop = console.stop;
  if (server.empty())
    return runner;
  TAC_ASSIGN_OR_RETURN(const ClientOptions options, optionsFor(server, flags));
  runner.client = console.clients ? console.clients->get(options) : Client(options);
  return runner;
}

absl::StatusOr<v1::JobSummary> Runner::run(const v1::Job &job, const ModelFile &model,
                                           ArtifactSink sink) const {
  if (!client)
    return local.run(job, model, sink, [this] { return stop.stop_requested(); });
  const auto receive = [&](size_t, const v1::Artifact &artifact,
                           const Client::ChunkSource &chunks) {
    return sink(artifact, [&](llvm::raw_ostream &stream) {
      chunks([&](std::string_view chunk) { stream << chunk; });
      return absl::OkStatus();
    });
  };
  absl::StatusOr<Client::Reply> answer =
      client->submit({.job = job, .model = model.bytes, .stop = stop}, receive);
  // An older server refuses fields that it does not know, and the job can do without this one.
  if (absl::IsUnimplemented(answer.status()) && job.preview_optimization()) {
    v1::Job plain = job;
    plain.clear_preview_optimization();
    return run(plain, model, sink);
  }
  TAC_ASSIGN_OR_RETURN(Client::Reply reply, fromServer(std::move(answer)));
  return std::move(reply.summaries.at(0));
}

absl::StatusOr<std::vector<v1::Profile>> Runner::builtinProfiles() const {
  return client ? fromServer(client->listProfiles()) : allBuiltinProfiles();
}

} // namespace tac::cli
