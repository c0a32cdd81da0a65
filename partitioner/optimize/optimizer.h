#pragma once

// Changes a model's graph to suit a chip. docs/optimizing.md describes the steps.

#include "partitioner/problem/model_problem.h"
#include "support/status.h"

#include <tac/v1/job.pb.h>

#include <functional>

namespace tac {

struct OptimizerSettings {
  /// Only its input shapes, trip count, signature weights, devices and effort are read.
  const v1::PartitionOptions &prediction;
  const v1::OptimizeOptions &options;
  /// Their faults are then repaired even at a cost to the best plan, if that is too small to
  /// measure or the user has named the device.
  bool isForStockDelegates = false;
  std::function<bool()> isCancelled;
};

/// Names an unknown step or a number that is out of range.
absl::Status checkOptimizeOptions(const v1::OptimizeOptions &options);

/// `module` has been prepared for placement, and `targets` start with the host. On an error the
/// module stays as it was.
absl::StatusOr<v1::Optimization> optimize(mlir::ModuleOp module, llvm::ArrayRef<Target> targets,
                                          const OptimizerSettings &settings);

/// What `optimize` would do, found without changing the module or computing any weights. Nothing if
/// it would make no change.
absl::StatusOr<std::optional<v1::Optimization>>
previewOptimization(const ModelProblem &problem, const OptimizerSettings &settings);

/// Only the simplifications and fusions, for no chip in particular.
absl::Status simplifyModule(mlir::ModuleOp module, const v1::OptimizeOptions &options);

} // namespace tac
