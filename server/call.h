#pragma once

#include "server/dispatcher.h"
#include "server/errors.h"
#include "server/watchdog.h"

#include <grpcpp/server_context.h>

#include <set>

namespace tac {

/// What all calls to one service share.
struct ServiceState {
  explicit ServiceState(ServiceOptions given);

  ServiceOptions options;
  /// Tokens are compared by digest, so the time of a look-up reveals nothing about them.
  std::set<std::string> tokenDigests;
  Metrics metrics;
  Dispatcher dispatcher{options, metrics};
  Watchdog watchdog{options.limits.stallTime};
  std::atomic<unsigned> calls = 0;
};

/// One RPC: who may make it, how long its client may take, and what is logged and counted of it.
class Call {
public:
  /// Runs `body` unless the call is refused, which happens before any message is read.
  static grpc::Status handle(ServiceState &state, grpc::ServerContext &context, const char *method,
                             llvm::function_ref<absl::Status(Call &)> body);

  template <typename Stream, typename Message>
  bool read(Stream &stream, Message &message) {
    watch.startWaiting();
    const bool hasRead = stream.Read(&message);
    watch.stopWaiting(hasRead ? message.ByteSizeLong() : 0);
    return hasRead;
  }

  template <typename Stream, typename Message>
  absl::Status write(Stream &stream, const Message &message, grpc::WriteOptions options = {}) {
    const size_t size = message.ByteSizeLong();
    watch.startWaiting();
    const bool hasWritten = stream.Write(message, options);
    watch.stopWaiting(size);
    sentBytes += size;
    return hasWritten ? absl::OkStatus() : absl::CancelledError("the client has gone");
  }

  /// Calls share results only if their scopes are equal. It holds no secret.
  const std::string &cacheScope() const { return scope; }

  /// This is also true once the deadline has passed.
  bool isCancelled() const { return watch.hasFired() || context.IsCancelled(); }

  ServiceState &state;
  ErrorContext errorContext;
  /// For the log.
  std::string modelHash;
  uint64_t uploadedBytes = 0;
  unsigned cachedResults = 0;
  unsigned computedResults = 0;

private:
  Call(ServiceState &state, grpc::ServerContext &context);

  /// Also sets the cache scope.
  absl::Status authenticate();
  absl::Status explain(absl::Status status) const;
  void record(const char *method, const absl::Status &status) const;

  grpc::ServerContext &context;
  Watchdog::Watch watch;
  std::string id;
  std::string scope;
  Watchdog::Clock::time_point start = Watchdog::Clock::now();
  uint64_t sentBytes = 0;
};

} // namespace tac
