#pragma once

// The form for LiteRT's NPU compiler plugins. A plugin compiles each odml.npu_call as one piece,
// and never sees the inside of an odml.cpu_call.

#include "partitioner/deploy/workpiece.h"

namespace tac {

/// Wraps the pieces of a module that was placed with `PlacementNeeds::composites`.
void wrapInComposites(const Workpiece &work);

/// A warning, if the plan gives a compiler plugin nothing to compile.
std::optional<std::string> noNpuWarning(const Workpiece &work);

/// Inlines those composites again.
absl::Status unwrapComposites(mlir::ModuleOp module);

} // namespace tac
