// Flags that several commands take.

#include "client/tacctl/flags/command_set.h"

namespace tac::cli {
namespace {

void addConstraintFlags(CLI::App &command, ConstraintFlags &flags) {
  for (CLI::Option *option : {
           addList(command, "--pin", flags.pins, "OPS=DEVICE",
                   "OPS is name:PATTERN, type:TYPE or index:N[-M][@GRAPH]"),
           addList(command, "--forbid", flags.forbids, "OPS=DEVICE",
                   "Keep these ops off the device"),
           addList(command, "--max-partitions", flags.maxPartitions, "DEVICE=N", "Over all graphs")
               ->delimiter(','),
           addList(command, "--min-ops", flags.minOps, "DEVICE=N", "In each partition")
               ->delimiter(','),
           addList(command, "--memory", flags.memory, "DEVICE=SIZE",
                   "For weights, such as DSP=4MiB")
               ->delimiter(','),
           command.add_option("--constraints", flags.file, "The same, as text proto or .json")
               ->type_name("FILE"),
           addList(command, "--filter", flags.filters, "FILE",
                   "TAC's filters: text proto, .json or .pb"),
       })
    option->group("Constraints");
}

} // namespace

CLI::Option *addList(CLI::App &command, const std::string &name, std::vector<std::string> &values,
                     const std::string &form, const std::string &help) {
  return command.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
}

void addThreadsFlag(CLI::App &command, std::optional<uint32_t> &threads, const std::string &help) {
  command.add_option("--threads", threads, help + "; the profile's number by default")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void addServerFlags(CLI::App &command, JobFlags &flags) {
  const auto add = [&](const char *name, auto &value, const char *form, const char *variable,
                       const char *help) {
    command.add_option(name, value, help)->type_name(form)->envname(variable)->group("Server");
  };
  ConnectionFlags &own = flags.connection;
  add("--server", flags.server, "HOST:PORT,...", "TAC_SERVER",
      "Do the work on one of these servers, not in this process");
  add("--server-version", own.serverVersion, "VERSION", "TAC_SERVER_VERSION",
      "Use only servers of this release or build");
  add("--retries", own.retries, "N", "TAC_RETRIES",
      "How often to try again when no server answers; 5 by default");
  add("--timeout", own.timeoutSeconds, "SECONDS", "TAC_TIMEOUT",
      "For one model, with its retries; none by default");
  add("--token-file", own.tokenFile, "FILE", "TAC_TOKEN_FILE",
      "Holds a bearer token; or set TAC_TOKEN to the token itself");
  command.add_flag("--tls", own.tls, "Use TLS; each of the flags below implies it")
      ->envname("TAC_TLS")
      ->group("Server");
  add("--tls-ca", own.tlsAuthorities, "FILE", "TAC_TLS_CA",
      "The authorities to trust, in place of the system's");
  add("--tls-cert", own.tlsCertificate, "FILE", "TAC_TLS_CERT",
      "This client's certificate, for mutual TLS");
  add("--tls-key", own.tlsKey, "FILE", "TAC_TLS_KEY", "Its private key");
  add("--tls-server-name", own.tlsServerName, "NAME", "TAC_TLS_SERVER_NAME",
      "The name in the server's certificate, if not its host");
}

void addSearchFlags(CLI::App &command, SearchFlags &flags) {
  command.add_option("--strategy", flags.strategy, "The search (the default), or a baseline")
      ->type_name("best|delegate|first-fit");
  command
      .add_option("--effort", flags.effort,
                  "Multiplies the work that the search may do; 1 by default")
      ->type_name("X");
}

void addSimplestFlag(CLI::App &command, SearchFlags &flags) {
  command
      .add_option("--simplest-within", flags.simplestWithin,
                  "Take the fewest partitions at most this much slower, such as 10%")
      ->type_name("PERCENT");
}

void addDevicesFlag(CLI::App &command, JobFlags &flags) {
  addList(command, "--devices", flags.devices, "DEVICE,...",
          "The devices to use; the host always is")
      ->delimiter(',');
}

void addPlanningFlags(CLI::App &command, JobFlags &flags) {
  addDevicesFlag(command, flags);
  addSearchFlags(command, flags.search);
  addList(command, "--input-shape", flags.inputShapes, "INPUT=AxBxC",
          "The size at which to price a dynamic input or dimension");
  command
      .add_option("--trip-count", flags.tripCount,
                  "Trips of a loop whose count is not a constant; 10 by default")
      ->type_name("N");
  addThreadsFlag(command, flags.threads, "The CPU's threads");
  addList(command, "--signature-weight", flags.signatureWeights, "KEY=N",
          "How often a signature counts, such as decode=100")
      ->delimiter(',');
  addList(command, "--state", flags.state, "INPUT[=OUTPUT]",
          "An input that takes an output of the call before");
  command.add_flag("--no-rewrites", flags.noRewrites, "Rewrite no op to suit a device");
  command
      .add_option("--measurements", flags.measurements, "Use the costs and plan that tune saved")
      ->type_name("FILE.json");
  addConstraintFlags(command, flags.constraints);
}

void addGateFlags(CLI::App &command, GateFlags &flags) {
  addGate(command, "--gate-latency", flags.latency, "TIME",
          "The most predicted latency, such as 16ms");
  addGate(command, "--gate-partitions", flags.partitions, "N",
          "The most partitions on accelerators");
  addGate(command, "--gate-offloaded", flags.offloaded, "PERCENT",
          "The least share of ops on accelerators, such as 80%");
  addList(command, "--gate-memory", flags.memory, "DEVICE=SIZE",
          "The most predicted peak memory, such as GPU=512MiB")
      ->group("Gates (exit status 4)");
}

} // namespace tac::cli
