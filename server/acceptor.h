#pragma once

#include "server/metrics.h"
#include "server/scratch_space.h"

#include <grpcpp/server_builder.h>

#include <atomic>
#include <thread>

namespace tac {

/// Shows whether connections are being accepted. Many threads may use it.
class Pulse {
public:
  void beat() { validUntil = Clock::now() + std::chrono::seconds(5); }
  void stop() { validUntil = Clock::time_point(); }
  bool isAlive() const { return Clock::now() < validUntil.load(); }

private:
  using Clock = std::chrono::steady_clock;
  std::atomic<Clock::time_point> validUntil;
};

/// Accepts connections and hands them to gRPC, whose own listener has no limit on their number, and
/// in gRPC 1.51 stops for good the first time that it runs out of descriptors.
class Acceptor {
public:
  Acceptor(const ScratchSpace &space, Metrics &metrics) : space(space), metrics(metrics) {}

  /// Listens on each address of HOST:PORT, and returns the port. 0.0.0.0 and [::] both stand for
  /// all addresses of either kind.
  absl::StatusOr<int> listen(const std::string &address);

  void start(grpc::experimental::ExternalConnectionAcceptor &server);

  /// Closes the port.
  void stop();

  std::shared_ptr<const Pulse> pulse() const { return health; }

private:
  /// Takes the connections that wait. Returns an errno if it could not.
  int acceptAll(int listener, grpc::experimental::ExternalConnectionAcceptor &server);
  void serve(const std::stop_token &stop, grpc::experimental::ExternalConnectionAcceptor &server);

  const ScratchSpace &space;
  Metrics &metrics;
  std::shared_ptr<Pulse> health = std::make_shared<Pulse>();
  std::vector<Descriptor> listeners;
  std::jthread thread;
};

} // namespace tac
