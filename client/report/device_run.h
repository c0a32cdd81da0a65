#pragma once

// What a device really did with a model, as benchmark_model records it.

#include "client/report/plan_diff.h"
#include "support/status.h"

#include <litert/runtime_details.pb.h>

namespace tac::report {

/// The device that a delegate runs on, by the delegate's name, where the built-in guess is wrong.
using DelegateDevices = std::map<std::string, std::string>;

/// Compares a plan with a run, the plan first unless `isRunFirst`. Ops are numbered as the
/// operators of the file that ran. That is the partitioned file if the plan was stored in one, and
/// else the model that the plan was made from. Fails if the run is plainly of another model.
absl::StatusOr<PlanDiff> diffWithRun(const v1::Plan &plan, const litert::RuntimeDetails &run,
                                     const DelegateDevices &devices, bool isRunFirst);

} // namespace tac::report
