#include "server/log.h"

#include "support/text.h"

#include <absl/time/clock.h>
#include <google/protobuf/stubs/logging.h>
#include <grpc/support/log.h>

#include <atomic>
#include <mutex>
#include <poll.h>
#include <unistd.h>

namespace tac {
namespace {

std::atomic<bool> isLogging = false;

} // namespace

void startLogging() {
  isLogging = true;
  gpr_set_log_function([](gpr_log_func_args *line) {
    logEvent(line->severity == GPR_LOG_SEVERITY_ERROR ? "warning" : "info", "grpc",
             {{"message", forLog(line->message)}});
  });
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel, const char *, int, const std::string &message) {
        logEvent("warning", "protobuf", {{"message", forLog(message)}});
      });
}

std::string forLog(llvm::StringRef raw) { return printable(raw.take_front(300)); }

void logEvent(llvm::StringRef level, llvm::StringRef event, LogFields fields) {
  if (!isLogging)
    return;
  static std::mutex mutex;
  static uint64_t dropped = 0;
  const std::scoped_lock lock(mutex);
  std::string line;
  llvm::raw_string_ostream stream(line);
  llvm::json::OStream json(stream);
  json.object([&] {
    json.attribute("time",
                   absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone()));
    json.attribute("level", level);
    json.attribute("event", event);
    for (const auto &[name, value] : fields)
      json.attribute(name, value);
    if (dropped > 0)
      json.attribute("dropped_lines", dropped);
  });
  line += '\n';
  // If the reader falls behind, wait briefly, but only for the first line. A pipe with room takes a
  // line in one write.
  pollfd log{.fd = STDERR_FILENO, .events = POLLOUT};
  const bool isWritten = poll(&log, 1, dropped == 0 ? 200 : 0) > 0 &&
                         write(STDERR_FILENO, line.data(), line.size()) > 0;
  dropped = isWritten ? 0 : dropped + 1;
}

} // namespace tac
