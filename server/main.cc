#include "server/service.h"

#include <CLI/CLI.hpp>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include <csignal>
#include <iostream>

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

int serve(const std::string &address) {
  // Blocked before gRPC starts its threads, so that only `sigwait` sees them.
  sigset_t stopSignals;
  sigemptyset(&stopSignals);
  sigaddset(&stopSignals, SIGINT);
  sigaddset(&stopSignals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stopSignals, nullptr);

  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  tac::PartitionerService service;
  int port = 0;
  grpc::ServerBuilder builder;
  // Otherwise a second server on the same port would silently share it.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddListeningPort(address, grpc::InsecureServerCredentials(), &port);
  builder.RegisterService(&service);
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server || port == 0) {
    std::cerr << "tac-server: error: cannot listen on " << address << '\n';
    return exitCannotServe;
  }
  server->GetHealthCheckService()->SetServingStatus(
      tac::v1::PartitionerService::service_full_name(), true);
  std::cout << "listening on " << address.substr(0, address.rfind(':')) << ':' << port << '\n'
            << std::flush;

  int received = 0;
  sigwait(&stopSignals, &received);
  constexpr std::chrono::seconds grace(20);
  server->Shutdown(std::chrono::system_clock::now() + grace);
  return 0;
}

} // namespace

int main(int argc, char **argv) try {
  CLI::App app("Serves the model partitioner over gRPC.", "tac-server");
  app.set_version_flag("--version", TAC_VERSION);
  std::string address = "127.0.0.1:50051";
  app.add_option("--listen", address, "Where to listen; port 0 picks a free one")
      ->type_name("HOST:PORT")
      ->check(checkAddress)
      ->capture_default_str();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError &error) {
    return app.exit(error) == 0 ? 0 : exitBadUsage;
  }
  return serve(address);
} catch (const std::exception &error) {
  std::cerr << "tac-server: error: " << error.what() << '\n';
  return exitCannotServe;
}
