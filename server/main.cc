#include "server/listener.h"
#include "worker/worker.h"

#include <CLI/CLI.hpp>

#include <iostream>

namespace tac {
namespace {

constexpr int exitBadUsage = 2;
constexpr int exitCannotServe = 3;

/// gRPC would read a missing port as 443, and wrap one that is too large.
std::string checkAddress(const std::string &address) {
  const size_t colon = address.rfind(':');
  uint16_t port = 0;
  const bool isValid = colon != std::string::npos && colon > 0 &&
                       CLI::detail::lexical_cast(address.substr(colon + 1), port);
  return isValid ? "" : "expected HOST:PORT, with a port from 0 to 65535";
}

CLI::Option *addFile(CLI::App &app, const char *name, std::string &path, const char *help) {
  // An unset variable in a script must not turn a protection off.
  const auto isNamed = [](const std::string &value) {
    return value.empty() ? "no file named" : "";
  };
  return app.add_option(name, path, help)->type_name("FILE")->check(isNamed);
}

void addSize(CLI::App &app, const char *name, uint64_t &bytes, const char *help) {
  app.add_option(name, bytes, help)
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/true).description(""))
      ->type_name("SIZE")
      ->default_str(text("{0}GiB", bytes >> 30));
}

template <typename Duration>
void addTime(CLI::App &app, const char *name, Duration &time, double least, const char *help) {
  const auto set = [&time](double seconds) {
    time = std::chrono::duration_cast<Duration>(Seconds(seconds));
  };
  const auto isInRange = [least](const std::string &value) {
    double seconds = 0;
    const bool isGood =
        CLI::detail::lexical_cast(value, seconds) && seconds >= least && seconds <= 1e8;
    return isGood ? "" : text("expected seconds, from {0} to 1e8", least);
  };
  app.add_option_function<double>(name, set, help)
      ->check(isInRange)
      ->type_name("SECONDS")
      ->default_str(text("{0:F0}", Seconds(time).count()));
}

template <typename Count>
void addCount(CLI::App &app, const char *name, Count &count, int least, const char *help) {
  app.add_option(name, count, help)
      ->check(CLI::Range(least, INT_MAX).description(""))
      ->type_name("N")
      ->capture_default_str();
}

void addSecurity(CLI::App &app, ServerFlags &flags) {
  app.option_defaults()->group("Security");
  CLI::Option *certificate =
      addFile(app, "--tls-cert", flags.certificateFile, "The server's certificate chain, as PEM");
  addFile(app, "--tls-key", flags.keyFile, "Its private key")->needs(certificate);
  certificate->needs("--tls-key");
  addFile(app, "--tls-client-ca", flags.clientAuthoritiesFile,
          "Accept only clients with a certificate from these authorities")
      ->needs(certificate);
  addFile(app, "--token-file", flags.tokenFile, "Accept only these bearer tokens, one on a line");
  app.add_flag("--insecure", flags.isInsecure,
               "Listen beyond loopback without both TLS and authentication");
  app.add_flag("--public-metrics", flags.hasPublicMetrics, "Serve metrics beyond loopback");
}

void addCache(CLI::App &app, ServerFlags &flags) {
  app.option_defaults()->group("Cache");
  app.add_option("--cache", flags.cache, "embedded, none, or redis://[USER@]HOST[:PORT][/DATABASE]")
      ->capture_default_str();
  addSize(app, "--cache-size", flags.service.cacheBytes, "Of the embedded cache, in TMPDIR");
  addFile(app, "--cache-password-file", flags.cachePasswordFile, "The password for Redis");
  addTime(app, "--cache-ttl", flags.cacheLifetime, 1, "How long Redis keeps a result");
  app.add_flag("--share-cache", flags.service.sharesCache,
               "Let a client get results that were computed for another token or certificate");
}

void addLimits(CLI::App &app, ServiceLimits &limits) {
  app.option_defaults()->group("Limits");
  addSize(app, "--max-model-size", limits.modelBytes, "Of a model");
  addCount(app, "--max-ops", limits.job.ops, 1, "Ops in a model, with constants");
  addCount(app, "--max-nesting", limits.job.nesting, 2, "Regions within regions");
  addSize(app, "--max-tensor-size", limits.job.tensorBytes, "Of one tensor");
  addCount(app, "--max-effort", limits.effort, 1, "Of the search");
  addCount(app, "--max-profiles", limits.profiles, 1, "In one request");
  addSize(app, "--max-result-size", limits.resultBytes, "Of all the files of one job");
  addSize(app, "--max-job-memory", limits.jobMemoryBytes, "The heap of one worker");
  addTime(app, "--max-job-time", limits.jobTime, 0.1, "For one job, once it has a worker");
  addCount(app, "--jobs", limits.jobs, 0, "Jobs at once; 0 is one for each core");
  addCount(app, "--max-queue", limits.queue, 0, "Jobs that wait for a worker");
  addCount(app, "--max-calls", limits.calls, 1, "Calls at once");
  addTime(app, "--stall-time", limits.stallTime, 0.1, "For a client to send or take 1 MiB");
}

int fail(const absl::Status &status, int exitStatus) {
  std::cerr << "tac-server: error: " << status.message() << '\n';
  return exitStatus;
}

int run(int argc, char **argv) {
  CLI::App app("Serves the model partitioner over gRPC.", "tac-server");
  app.set_version_flag("--version", TAC_VERSION);
  ServerFlags flags;
  flags.service.workerProgram = thisProgram;
  app.add_option("--listen", flags.address, "Where to listen; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->check(checkAddress)
      ->capture_default_str();
  app.add_option("--metrics", flags.metricsAddress, "Where to serve /metrics and /healthz")
      ->type_name("HOST:PORT")
      ->check(checkAddress);
  addTime(app, "--drain-time", flags.drainTime, 0, "For calls to finish after SIGTERM");
  addSecurity(app, flags);
  addCache(app, flags);
  addLimits(app, flags.service.limits);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : exitBadUsage;
  }
  absl::StatusOr<ServerSettings> settings = loadSettings(flags);
  if (!settings.ok())
    return fail(settings.status(), exitBadUsage);
  const absl::Status status = listenAndServe(flags, *std::move(settings));
  return status.ok() ? 0 : fail(status, exitCannotServe);
}

} // namespace
} // namespace tac

int main(int argc, char **argv) try {
  return tac::isStartedAsWorker(argc, argv) ? tac::serveAsWorker() : tac::run(argc, argv);
} catch (const std::exception &error) {
  std::cerr << "tac-server: error: " << error.what() << '\n';
  return tac::exitCannotServe;
}
