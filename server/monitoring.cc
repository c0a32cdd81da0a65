#include "server/monitoring.h"

#include <CivetServer.h>
#include <prometheus/exposer.h>

namespace tac {

absl::StatusOr<int> serveMonitoring(const std::string &address, const Metrics &metrics,
                                    std::shared_ptr<const Pulse> pulse) try {
  // These are never destroyed, since stopping the HTTP server takes two seconds.
  static const auto &health = *new std::shared_ptr<const Pulse>(std::move(pulse));
  CivetCallbacks callbacks;
  callbacks.begin_request = [](mg_connection *connection) {
    if (llvm::StringRef(mg_get_request_info(connection)->local_uri) != "/healthz")
      return 0;
    if (!health->isAlive()) {
      mg_send_http_error(connection, 503, "the server accepts no connections");
      return 503;
    }
    constexpr std::string_view body = "ok\n";
    mg_send_http_ok(connection, "text/plain", body.size());
    mg_write(connection, body.data(), body.size());
    return 200;
  };
  static prometheus::Exposer &exposer =
      *new prometheus::Exposer(address, /*num_threads=*/2, &callbacks);
  exposer.RegisterCollectable(metrics.registry);
  return exposer.GetListeningPorts().at(0);
} catch (const std::runtime_error &) {
  return absl::UnavailableError("cannot serve metrics on " + address);
}

} // namespace tac
