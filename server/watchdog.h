#pragma once

#include "server/options.h"

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <unordered_set>

namespace tac {

/// Cancels calls whose clients have stalled. A thread that waits in gRPC cannot do that itself.
class Watchdog {
public:
  using Clock = std::chrono::steady_clock;

  /// Times how long one call waits for its client. The allowance restarts only after each full MiB,
  /// so a client cannot keep a call open by sending a few bytes at a time.
  class Watch {
  public:
    Watch(Watchdog &watchdog, std::function<void()> cancel);
    Watch(const Watch &) = delete;
    Watch &operator=(const Watch &) = delete;
    ~Watch();

    void startWaiting();
    void stopWaiting(size_t bytesMoved);
    bool hasFired() const { return fired; }

  private:
    friend Watchdog;
    Watchdog &watchdog;
    std::function<void()> cancel;
    Clock::duration timeLeft;
    size_t bytes = 0;
    std::atomic<Clock::time_point> deadline = Clock::time_point::max();
    std::atomic<bool> fired = false;
  };

  explicit Watchdog(Seconds stallTime);

private:
  void checkPeriodically(const std::stop_token &stop);

  Clock::duration allowance;
  std::mutex mutex;
  std::unordered_set<Watch *> watches;
  std::jthread thread;
};

} // namespace tac
