#pragma once

#include "dialect/analysis/model_facts.h"
#include "partitioner/outlining/partition.h"

namespace tac {

/// Puts the ops of each block in the order of its partitions, with each constant just before its
/// first user. The partitions of one block must be adjacent in the list, and cover the block.
void reorder(const ModelFacts &facts, llvm::ArrayRef<Partition> partitions);

} // namespace tac
