#pragma once

// A model's file keeps its plan in its metadata, as a tac.v1.Plan: serialized in .tflite, and as
// JSON in .onnx.

#include "formats/common/model_format.h"
#include "partitioner/apply/partitioned_module.h"

namespace tac {

constexpr llvm::StringLiteral planMetadataName = "tac_plan";

/// Writes the whole module, with the plan in its metadata.
absl::Status writeWithPlan(const PartitionedModule &partitioned, llvm::raw_ostream &stream,
                           WriteOptions options = {});

/// The plan that a model carries. NOT_FOUND if it has none.
absl::StatusOr<v1::Plan> storedPlan(mlir::ModuleOp module);

} // namespace tac
