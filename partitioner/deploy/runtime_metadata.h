#pragma once

#include "partitioner/deploy/workpiece.h"

namespace tac {

/// Writes TAC's .rtmeta for the file that `writeWithPlan` makes of the same workpiece: each
/// operator's device, and its predicted cost on every device, or -1 where it cannot run.
absl::Status writeRuntimeMetadata(const Workpiece &work, llvm::raw_ostream &stream);

} // namespace tac
