#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/outlining/partition.h"

namespace tac {

struct ClusterOptions {
  /// Host ops stay in their functions.
  bool skipHost = false;
  /// Ops of one device join whatever their inference types.
  bool ignoreInferenceType = false;
};

/// Gathers annotated ops of one device and type into as few partitions as their dependencies allow,
/// and moves them together. Within a block, the partitions of accelerators are numbered first. In
/// the regions of a host op, only accelerators get partitions.
std::vector<Partition> gatherClusters(mlir::ModuleOp module, const ModelFacts &facts,
                                      llvm::StringRef host, const ClusterOptions &options);

} // namespace tac
