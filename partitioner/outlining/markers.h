#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/outlining/partition.h"

namespace tac {

/// Adds each marker to the partition of its producer or, without one, to the only partition that
/// uses it. Any other marker stays at the start of its block.
void attachMarkers(const ModelFacts &facts, llvm::MutableArrayRef<Partition> partitions);

} // namespace tac
