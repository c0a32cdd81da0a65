#include "server/watchdog.h"

namespace tac {

Watchdog::Watchdog(Seconds stallTime)
    : allowance(std::chrono::duration_cast<Clock::duration>(stallTime)),
      thread([this](const std::stop_token &stop) { checkPeriodically(stop); }) {}

void Watchdog::checkPeriodically(const std::stop_token &stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested()) {
    timer.wait_for(lock, stop, allowance / 8, [] { return false; });
    for (Watch *watch : watches)
      if (Clock::now() > watch->deadline.load() && !watch->fired.exchange(true))
        watch->cancel();
  }
}

Watchdog::Watch::Watch(Watchdog &watchdog, std::function<void()> cancel)
    : watchdog(watchdog), cancel(std::move(cancel)), timeLeft(watchdog.allowance) {
  const std::scoped_lock lock(watchdog.mutex);
  watchdog.watches.insert(this);
}

Watchdog::Watch::~Watch() {
  const std::scoped_lock lock(watchdog.mutex);
  watchdog.watches.erase(this);
}

void Watchdog::Watch::startWaiting() { deadline = Clock::now() + timeLeft; }

void Watchdog::Watch::stopWaiting(size_t bytesMoved) {
  timeLeft = deadline.exchange(Clock::time_point::max()) - Clock::now();
  bytes += bytesMoved;
  if (bytes >= size_t{1} << 20) {
    bytes = 0;
    timeLeft = watchdog.allowance;
  }
  // The periodic check would miss a client whose waits are each short but add up.
  if (timeLeft < Clock::duration::zero() && !fired.exchange(true))
    cancel();
}

} // namespace tac
