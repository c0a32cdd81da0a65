#include "server/listener.h"

#include "server/acceptor.h"
#include "server/cache_key.h"
#include "server/call.h"
#include "server/log.h"
#include "server/monitoring.h"
#include "server/service.h"
#include "server/tls_check.h"
#include "support/files.h"

#include <absl/synchronization/mutex.h>
#include <grpc/grpc.h>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <grpcpp/grpcpp.h>

#include <csignal>
#include <future>
#include <malloc.h>

namespace tac {
namespace {

using grpc::experimental::InterceptionHookPoints;

/// Reflection needs no token, and each of its streams holds a thread. So there may be few of them,
/// and only for as long as a client may stall.
class ReflectionGuard final : public grpc::experimental::ServerInterceptorFactoryInterface {
public:
  explicit ReflectionGuard(Watchdog &watchdog) : watchdog(watchdog) {}

  grpc::experimental::Interceptor *
  CreateServerInterceptor(grpc::experimental::ServerRpcInfo *rpc) override {
    if (!rpc->method() || !llvm::StringRef(rpc->method()).starts_with("/grpc.reflection."))
      return nullptr;
    return new Stream(*this, *rpc->server_context());
  }

private:
  struct Stream final : grpc::experimental::Interceptor {
    Stream(ReflectionGuard &guard, grpc::ServerContextBase &context)
        : guard(guard), context(context) {}

    void Intercept(grpc::experimental::InterceptorBatchMethods *batch) override {
      if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::POST_RECV_INITIAL_METADATA)) {
        watch.emplace(guard.watchdog, [this] { context.TryCancel(); }).startWaiting();
        if (++guard.streams > mostStreams)
          context.TryCancel();
      }
      if (batch->QueryInterceptionHookPoint(InterceptionHookPoints::PRE_SEND_STATUS)) {
        watch.reset();
        --guard.streams;
      }
      batch->Proceed();
    }

    ReflectionGuard &guard;
    grpc::ServerContextBase &context;
    std::optional<Watchdog::Watch> watch;
  };

  static constexpr int mostStreams = 128;
  Watchdog &watchdog;
  std::atomic<int> streams = 0;
};

std::shared_ptr<grpc::ServerCredentials> credentialsFor(const ServerTls &tls) {
  if (tls.certificate.empty())
    return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions options(
      tls.clientAuthorities.empty() ? GRPC_SSL_DONT_REQUEST_CLIENT_CERTIFICATE
                                    : GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY);
  options.pem_root_certs = tls.clientAuthorities;
  options.pem_key_cert_pairs.push_back({tls.key, tls.certificate});
  return grpc::SslServerCredentials(options);
}

void configure(grpc::ServerBuilder &builder, PartitionerService &service) {
  // Each side sends keepalive pings, to detect a peer that has disappeared.
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 5000);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PING_STRIKES, 0);
  // Clients find new replicas only when they reconnect, and a connection's read buffer never
  // shrinks. Calls in progress may take as long as they need.
  builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS, 60'000);
  builder.AddChannelArgument(GRPC_ARG_SERVER_HANDSHAKE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, 1024);
  // With the default of two, most calls would start a thread.
  builder.SetSyncServerOption(grpc::ServerBuilder::MAX_POLLERS, 8);
  builder.RegisterService(&service);
  std::vector<std::unique_ptr<grpc::experimental::ServerInterceptorFactoryInterface>> guards;
  guards.push_back(std::make_unique<ReflectionGuard>(service.state().watchdog));
  builder.experimental().SetInterceptorCreators(std::move(guards));
}

/// Blocked before any thread starts, so that only `sigtimedwait` sees them.
sigset_t blockStopSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return signals;
}

/// Chunks are allocated and freed all the time. By default glibc would get fresh pages from the
/// kernel for each, and each of its arenas would stay at its own peak size.
void tuneAllocator() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
}

void drain(grpc::Server &server, ServiceState &state, Seconds time) {
  const auto start = std::chrono::steady_clock::now();
  logEvent("info", "draining", {{"calls", state.calls.load()}});
  server.GetHealthCheckService()->Shutdown();
  const std::future<void> shutdown = std::async(std::launch::async, [&] {
    server.Shutdown(std::chrono::system_clock::now() +
                    std::chrono::duration_cast<std::chrono::milliseconds>(time));
  });
  // gRPC also waits for each client to confirm the shutdown, which an idle one never does. So stop
  // once there has been no call for a second, which lets the last answers leave.
  for (int quietTicks = 0;
       shutdown.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout;) {
    quietTicks = state.calls == 0 ? quietTicks + 1 : 0;
    if (quietTicks == 20)
      grpc_server_cancel_all_calls(server.c_server());
  }
  state.dispatcher.finishStores(time - (std::chrono::steady_clock::now() - start));
  logEvent("info", "stopped");
}

std::string withPort(const std::string &address, int port) {
  return text("{0}:{1}", address.substr(0, address.rfind(':')), port);
}

} // namespace

absl::Status listenAndServe(const ServerFlags &flags, ServerSettings settings) {
  const sigset_t stopSignals = blockStopSignals();
  // Redis or the log's reader may go away, and a write may pass a limit on file size.
  std::ignore = signal(SIGPIPE, SIG_IGN);
  std::ignore = signal(SIGXFSZ, SIG_IGN);
  allowManyOpenFiles();
  tuneAllocator();
  // Debian's Abseil leaves this debugging aid on, and it takes a global lock for each of gRPC's.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  startLogging();

  TAC_RETURN_IF_ERROR(checkTls(settings.tls));
  PartitionerService service(std::move(settings.service));
  ServiceState &state = service.state();
  TAC_RETURN_IF_ERROR(state.dispatcher.queue().warmUp());
  Acceptor acceptor(state.dispatcher.space(), state.metrics);
  TAC_ASSIGN_OR_RETURN(const int port, acceptor.listen(flags.address));
  std::string metricsAddress;
  if (!flags.metricsAddress.empty()) {
    TAC_ASSIGN_OR_RETURN(const int metricsPort,
                         serveMonitoring(flags.metricsAddress, state.metrics, acceptor.pulse()));
    metricsAddress = withPort(flags.metricsAddress, metricsPort);
  }
  grpc::EnableDefaultHealthCheckService(true);
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  grpc::ServerBuilder builder;
  configure(builder, service);
  const auto connections = builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD,
      credentialsFor(settings.tls));
  const std::unique_ptr<grpc::Server> server = builder.BuildAndStart();
  if (!server)
    return absl::UnavailableError("cannot start gRPC's server");
  acceptor.start(*connections);
  server->GetHealthCheckService()->SetServingStatus(v1::PartitionerService::service_full_name(),
                                                    true);
  const std::string address = withPort(flags.address, port);
  logEvent("info", "started", {{"address", forLog(address)}, {"version", serverVersion()}});
  llvm::outs() << "listening on " << address << '\n';
  if (!metricsAddress.empty())
    llvm::outs() << "metrics on " << metricsAddress << '\n';
  llvm::outs().flush();
  llvm::outs().clear_error();

  constexpr timespec period{.tv_sec = 1};
  while (sigtimedwait(&stopSignals, nullptr, &period) < 0) {
    // Small things that stay, such as cache entries, would pin the heap at the size of its peak.
    malloc_trim(0);
    state.dispatcher.trimCache();
  }
  acceptor.stop();
  drain(*server, state, flags.drainTime);
  return absl::OkStatus();
}

} // namespace tac
