#include "server/acceptor.h"

#include "server/log.h"

#include <llvm/Support/Errno.h>

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

namespace tac {
namespace {

/// An IPv4 or IPv6 address. Both kinds have their port in the same place.
union Address {
  sockaddr any;
  sockaddr_in6 ip;
};

/// Fills in the port that the socket got. If that fails, `errno` says why.
Descriptor listenOn(Address &address, socklen_t size) {
  Descriptor listener(socket(address.any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const auto set = [&](int level, int option, int value) {
    setsockopt(listener.get(), level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_REUSEADDR, 1);
  set(IPPROTO_IPV6, IPV6_V6ONLY, 0);
  // Connections inherit this.
  set(IPPROTO_TCP, TCP_NODELAY, 1);
  const bool isListening = bind(listener.get(), &address.any, size) == 0 &&
                           ::listen(listener.get(), SOMAXCONN) == 0 &&
                           getsockname(listener.get(), &address.any, &size) == 0;
  return isListening ? std::move(listener) : Descriptor();
}

} // namespace

absl::StatusOr<int> Acceptor::listen(const std::string &address) {
  const auto [bracketed, service] = llvm::StringRef(address).rsplit(':');
  const std::string host = bracketed.trim("[]").str();
  const bool isWildcard = host == "0.0.0.0" || host == "::";
  const addrinfo hints{.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
  addrinfo *first = nullptr;
  if (const int error =
          getaddrinfo(isWildcard ? nullptr : host.c_str(), service.str().c_str(), &hints, &first))
    return absl::UnavailableError(text("cannot listen on {0}: {1}", address, gai_strerror(error)));
  const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(first, freeaddrinfo);

  std::vector<const addrinfo *> candidates;
  for (const addrinfo *entry = first; entry; entry = entry->ai_next)
    candidates.push_back(entry);
  // The IPv6 wildcard takes both kinds, so the other is only for a machine that lacks IPv6.
  llvm::stable_sort(candidates, [](auto *a, auto *b) { return a->ai_family > b->ai_family; });
  in_port_t port = 0;
  int error = 0;
  for (const addrinfo *entry : candidates) {
    Address own{.ip = {}};
    memcpy(&own, entry->ai_addr, entry->ai_addrlen);
    if (port != 0)
      own.ip.sin6_port = port;
    Descriptor listener = listenOn(own, entry->ai_addrlen);
    if (listener.get() < 0) {
      error = errno;
      continue;
    }
    port = own.ip.sin6_port;
    listeners.push_back(std::move(listener));
    if (isWildcard)
      break;
  }
  if (listeners.empty())
    return absl::UnavailableError(
        text("cannot listen on {0}: {1}", address, llvm::sys::StrError(error)));
  return ntohs(port);
}

void Acceptor::start(grpc::experimental::ExternalConnectionAcceptor &server) {
  health->beat();
  thread = std::jthread([this, &server](const std::stop_token &stop) { serve(stop, server); });
}

void Acceptor::stop() {
  thread.request_stop();
  // This wakes the thread.
  for (const Descriptor &listener : listeners)
    shutdown(listener.get(), SHUT_RDWR);
  thread.join();
  health->stop();
  listeners.clear();
}

int Acceptor::acceptAll(int listener, grpc::experimental::ExternalConnectionAcceptor &server) {
  while (true) {
    Descriptor socket(accept4(listener, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (socket.get() < 0) {
      const int error = errno;
      if (error == ECONNABORTED || ((error == EMFILE || error == ENFILE) && space.evictOne()))
        continue;
      return error == EAGAIN ? 0 : error;
    }
    health->beat();
    if (!space.admitConnection(socket)) {
      metrics.refusedConnections.Increment();
      continue;
    }
    grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
    connection.listener_fd = listener;
    connection.fd = socket.release();
    server.HandleNewConnection(&connection);
  }
}

void Acceptor::serve(const std::stop_token &stop,
                     grpc::experimental::ExternalConnectionAcceptor &server) {
  std::vector<pollfd> events;
  events.reserve(listeners.size());
  for (const Descriptor &listener : listeners)
    events.push_back({.fd = listener.get(), .events = POLLIN});
  for (int lastError = 0;;) {
    poll(events.data(), events.size(), /*timeout=*/1000);
    int error = 0;
    for (const pollfd &event : events)
      error = std::max(error, acceptAll(event.fd, server));
    if (stop.stop_requested())
      return;
    if (error == 0) {
      health->beat();
    } else {
      health->stop();
      metrics.acceptFailures.Increment();
      if (error != lastError)
        logEvent("warning", "accept_failed", {{"message", llvm::sys::StrError(error)}});
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
    }
    lastError = error;
  }
}

} // namespace tac
