#pragma once

#include "partitioner/apply/partitioned_module.h"

namespace tac {

/// Writes TAC's .rtmeta for the file that `writeWithPlan` makes of the same module: each
/// operator's device, and its predicted cost on every device, or -1 where it cannot run.
absl::Status writeRuntimeMetadata(const PartitionedModule &partitioned, llvm::raw_ostream &stream);

} // namespace tac
