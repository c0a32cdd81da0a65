#pragma once

namespace tac {

/// While any of these exists, in any thread, SIGHUP, SIGINT, SIGQUIT and SIGTERM wait. The last
/// one to go delivers the signal.
class DeferredSignals {
public:
  DeferredSignals();
  DeferredSignals(const DeferredSignals &) = delete;
  DeferredSignals &operator=(const DeferredSignals &) = delete;
  ~DeferredSignals();
};

} // namespace tac
