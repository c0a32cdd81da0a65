#pragma once

#include "partitioner/problem/graph_regions.h"

namespace tac {

/// The ops that cannot go inside a composite. LiteRT frees a composite's body after each run,
/// which resets its state, and cannot size the body's tensors during a run. The module has been
/// legalized for deployment, so each region is the body of a function.
llvm::DenseSet<mlir::Operation *> findUnwrappableOps(const ModelFacts &facts,
                                                     llvm::ArrayRef<GraphRegion> regions);

} // namespace tac
