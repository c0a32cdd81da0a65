#pragma once

// Makes an unmodified delegate take the partitions that a model's plan gives its device. While the
// delegate chooses its nodes, three functions of the context are replaced. Nothing of this is left
// when the model runs.

#include "runtime/interpreter_abi.h"
#include "runtime/stored_plan.h"

#include <functional>

namespace tac::runtime {

struct Report {
  bool isFollowed() const { return problem.empty(); }
  /// One line for a log.
  std::string text() const;

  std::string device;
  int subgraph = 0;
  size_t plannedOps = 0;
  size_t plannedPartitions = 0;
  size_t takenPartitions = 0;
  /// The planned operators that the delegate did not take.
  std::vector<int> refused;
  std::string problem;
  /// Valid while the report is being received.
  abi::Context *context = nullptr;
};

struct Settings {
  bool isOff = false;
  bool isStrict = false;
  /// If empty, reports go to the log.
  std::function<void(const Report &)> report;
  /// For measuring single ops: cuts partitions, also the host's, so that a device has about this
  /// many in a subgraph. 0 cuts none.
  size_t pieces = 0;
};

/// One of the delegates that are applied to a model.
struct Backend {
  /// XNNPACK also serves the host, unless the plan has it as a device of its own.
  std::string device;
  /// Runs the delegate's own `Prepare`.
  std::function<int()> prepare;
  /// The devices of all the delegates. Only the first delegate has this, and it reports the
  /// partitions that none will take.
  std::vector<std::string> served;
};

/// Call this in place of a delegate's `Prepare`. It returns the same.
int followPlan(abi::Context *context, const Backend &backend, const Settings &settings) noexcept;

/// To logcat on Android, else to standard error.
void log(const std::string &line);

} // namespace tac::runtime
