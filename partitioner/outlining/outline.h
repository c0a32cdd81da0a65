#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/outlining/partition.h"
#include "support/status.h"

namespace tac {

struct Outlined {
  mlir::func::FuncOp function;
  mlir::func::CallOp call;
};

enum class Constants : std::uint8_t {
  /// Into the functions that use them. A variable that only one uses moves there.
  Clone,
  /// As arguments.
  Pass
};

/// Moves each partition into a private function, in time linear in the module's size.
///
/// Only constants may lie between the ops of a partition, and the partitions of a region must come
/// after the partition of its op.
std::vector<Outlined> outline(mlir::ModuleOp module, const ModelFacts &facts,
                              llvm::ArrayRef<Partition> partitions,
                              Constants constants = Constants::Clone);

/// Undoes partitioning: inlines the partitions, and removes the `tac` attributes.
absl::Status unpartition(mlir::ModuleOp module);

} // namespace tac
