#pragma once

#include "partitioner/search/problem.h"
#include "support/status.h"

#include <llvm/ADT/ArrayRef.h>

namespace tac::search {

/// Checks a plan against its problem, sharing no code with the search. The error names the rule:
///
///   P1  Every op is in exactly one partition, and no partition is empty.
///   P2  An op runs after the ops that it needs.
///   P3  A partition's device can run all of its ops.
///   P4  No partition mixes groups.
///   P5  No partition has fewer ops than its device's `minOps`.
///   P6  No device has more partitions than its `maxPartitions`.
///   P7  No device holds more weights than its `memoryBytes`.
///   P8  The predicted latency is that of the partitions.
///   P9  The bound is not above the latency, and meets it if the plan is called optimal.
absl::Status verifyPlan(const Problem &problem, const Plan &plan);

/// Checks P1 to P7 alone, for partitions whose times are not known yet.
absl::Status verifyPartitions(const Problem &problem, llvm::ArrayRef<Schedule> schedules);

} // namespace tac::search
