#pragma once

// Ends a worker whose job crashes, hangs or runs out of memory, with an exit status that says
// which.
//
// A job hangs if it uses too much processor time without progress. The allowance grows with the
// model's size, and a search or a write reports progress, so neither a large model, a long search
// nor a busy machine is taken for a hang.

#include <cstdint>

namespace tac::worker {

/// A worker's exit statuses.
enum class Fault : std::uint8_t {
  OutOfMemory = 12,
  Hung,
  CrashedWhileReading,
  HungWhileReading,
  GrewWhileReading,
};

/// Installs the handlers and starts the timer. From then on the process also ends if its parent
/// does.
void installProgressGuard();

/// A job starts to read a model of this size.
void reportJobStart(uint64_t modelBytes);

/// The model has been read, and the job is getting on. This costs no system call.
void reportProgress();

/// The most memory that this process has held. It starts at the parent's peak.
uint64_t peakResidentBytes();

} // namespace tac::worker
