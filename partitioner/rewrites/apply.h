#pragma once

#include "partitioner/outlining/partition.h"
#include "partitioner/rewrites/rewrite_finder.h"

namespace tac {

/// An op that a plan puts on a device which takes it only after this rewrite.
struct ChosenRewrite {
  mlir::Operation *op;
  const RewriteTree *tree;
};

/// Makes the rewrites, and updates the partitions and the identities. The partitions must be in
/// running order already, and stay so. Facts about the module no longer hold afterwards.
void applyRewrites(llvm::ArrayRef<ChosenRewrite> rewrites,
                   llvm::MutableArrayRef<Partition> partitions, OpIds &ids);

} // namespace tac
