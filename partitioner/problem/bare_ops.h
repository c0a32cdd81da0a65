#pragma once

#include "partitioner/problem/sites.h"

namespace tac {

/// The ops that cannot go inside a composite. LiteRT frees a composite's body after each run,
/// which resets its state, and cannot size the body's tensors during a run. The module has been
/// lowered for .tflite, so each site is the body of a function.
llvm::DenseSet<mlir::Operation *> findBareOps(const ModelFacts &facts, llvm::ArrayRef<Site> sites);

} // namespace tac
