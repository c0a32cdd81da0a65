#pragma once

// The output for LiteRT's NPU compiler plugins. A plugin compiles each odml.npu_call as one
// partition, and never sees the inside of an odml.cpu_call.

#include "partitioner/apply/partitioned_module.h"

namespace tac {

/// Wraps the partitions of a module that was placed with `OutputNeeds::composites`.
void wrapInComposites(const PartitionedModule &partitioned);

/// A warning, if the plan gives a compiler plugin nothing to compile.
std::optional<std::string> noNpuWarning(const PartitionedModule &partitioned);

/// Says why a compiler plugin will fail on the file, whatever the plan. Nothing if it will not.
std::optional<std::string> pluginFailureWarning(const PartitionedModule &partitioned);

/// Inlines those composites again.
absl::Status unwrapComposites(mlir::ModuleOp module);

} // namespace tac
