#pragma once

// The layout of a plan: the partition of each op, the costs of each partition, and the tensors that
// pass between partitions.

#include "partitioner/planning/model_plan.h"

#include <tac/v1/explanation.pb.h>

namespace tac {

/// Where an op of a region is in the plan.
struct Assignment {
  /// The op of the solved problem that stands for it, which may be a group of ops that share state.
  int id = 0;
  int partition = 0;
  int device = search::host;
};

/// By graph, then by the region's op.
using Assignments = std::vector<std::vector<Assignment>>;

Assignments assignmentsOf(const ModelPlan &modelPlan);

/// By the region's op, the region's ops whose results it reads.
using Producers = std::vector<llvm::SmallVector<int, 2>>;

/// Fills in all of a graph but its ops.
Producers describeLayout(const ModelPlan &modelPlan, size_t graph,
                         llvm::ArrayRef<Assignment> assignments, v1::Explanation::Graph &message);

} // namespace tac
