#include "server/watchdog.h"

namespace tac {

Watchdog::Watchdog(Seconds stallTime)
    : allowance(std::chrono::duration_cast<Clock::duration>(stallTime)),
      thread([this](const std::stop_token &stop) { patrol(stop); }) {}

void Watchdog::patrol(const std::stop_token &stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex);
  while (!stop.stop_requested()) {
    timer.wait_for(lock, stop, allowance / 8, [] { return false; });
    for (Watch *watch : watches)
      if (Clock::now() > watch->deadline.load() && !watch->fired.exchange(true))
        watch->cancel();
  }
}

Watchdog::Watch::Watch(Watchdog &dog, std::function<void()> cancel)
    : dog(dog), cancel(std::move(cancel)), timeLeft(dog.allowance) {
  const std::scoped_lock lock(dog.mutex);
  dog.watches.insert(this);
}

Watchdog::Watch::~Watch() {
  const std::scoped_lock lock(dog.mutex);
  dog.watches.erase(this);
}

void Watchdog::Watch::startWaiting() { deadline = Clock::now() + timeLeft; }

void Watchdog::Watch::stopWaiting(size_t bytesMoved) {
  timeLeft = deadline.exchange(Clock::time_point::max()) - Clock::now();
  bytes += bytesMoved;
  if (bytes >= size_t{1} << 20) {
    bytes = 0;
    timeLeft = dog.allowance;
  }
  // The patrol comes too seldom to catch a client whose every wait is short.
  if (timeLeft < Clock::duration::zero() && !fired.exchange(true))
    cancel();
}

} // namespace tac
