#pragma once

// A .tflite file keeps its plan in its metadata, as a serialized tac.v1.Plan.

#include "partitioner/apply/partitioned_module.h"

namespace tac {

constexpr llvm::StringLiteral planMetadataName = "tac_plan";

/// Writes the whole module, with the plan in its metadata.
absl::Status writeWithPlan(const PartitionedModule &partitioned, llvm::raw_ostream &stream);

/// The plan that a model carries. NOT_FOUND if it has none.
absl::StatusOr<v1::Plan> storedPlan(mlir::ModuleOp module);

} // namespace tac
