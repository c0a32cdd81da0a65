#include "support/deferred_signals.h"

#include <array>
#include <atomic>
#include <csignal>
#include <mutex>
#include <tuple>

namespace tac {
namespace {

using SignalAction = struct sigaction;

constexpr std::array signals = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

// A signal mask would cover only its own thread, so a handler records the signal instead.
std::mutex mutex;
int holders = 0;
std::array<SignalAction, NSIG> earlierActions;
std::atomic<int> pendingSignal = 0;

} // namespace

DeferredSignals::DeferredSignals() {
  const std::scoped_lock lock(mutex);
  if (holders++ > 0)
    return;
  SignalAction action{};
  action.sa_handler = [](int signal) { pendingSignal = signal; };
  action.sa_flags = SA_RESTART;
  for (const int signal : signals)
    sigaction(signal, &action, &earlierActions[signal]);
}

DeferredSignals::~DeferredSignals() {
  const std::scoped_lock lock(mutex);
  if (--holders > 0)
    return;
  for (const int signal : signals)
    sigaction(signal, &earlierActions[signal], nullptr);
  if (const int signal = pendingSignal.exchange(0))
    std::ignore = raise(signal);
}

} // namespace tac
