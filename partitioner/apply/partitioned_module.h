#pragma once

// Step 3 of 3: apply the plan.

#include "partitioner/planning/model_plan.h"

#include <mlir/IR/OwningOpRef.h>

namespace tac {

enum class ApplyTo : std::uint8_t {
  /// The problem's own module. The plan cannot be applied or explained again.
  Original,
  /// A clone, which leaves the original with nothing changed but the order of its ops.
  Copy
};

/// A module whose ops are in the plan's order, with the plan's rewrites made. An output may mark,
/// outline or wrap its partitions as it needs.
class PartitionedModule {
public:
  /// `plan` must outlive this.
  PartitionedModule(const ModelPlan &plan, ApplyTo destination);

  /// True until the partitions are outlined.
  const ModelFacts &facts() const { return ownFacts ? *ownFacts : plan.problem.facts(); }

  const ModelPlan &plan;
  mlir::ModuleOp module;
  /// Those of the plan, as ops of this module.
  std::vector<Partition> partitions;
  OpIds ids;

private:
  mlir::OwningOpRef<mlir::ModuleOp> clone;
  std::unique_ptr<ModelFacts> ownFacts;
};

} // namespace tac
