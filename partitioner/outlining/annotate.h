#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/outlining/partition.h"

namespace tac {

/// Gives each op of the partitions its `tac.device` and `tac.inference_type`.
void annotate(const ModelFacts &facts, llvm::ArrayRef<Partition> partitions);

/// Records where the partitions begin, and their costs, for `annotatedPartitions` to find.
void markPartitions(llvm::ArrayRef<Partition> partitions);

/// The runs of annotated ops on one device. Without the marks of `markPartitions`, a run also ends
/// where the inference type changes. Removes the marks.
absl::StatusOr<std::vector<Partition>> annotatedPartitions(mlir::ModuleOp module,
                                                           const ModelFacts &facts);

/// Sets the two attributes on one op.
void setPlacement(mlir::Operation *op, llvm::StringRef device, llvm::StringRef inferenceType);

} // namespace tac
