#pragma once

#include "partitioner/explain/layout.h"

namespace tac {

/// The constants beyond fp16's range that are read by ops which a device could compute in fp16.
/// Reads all weights of such ops.
std::vector<v1::Explanation::Overflow> findOverflows(const Placement &placement,
                                                     const Seats &seats);

/// Visits each op that an op's constant operands are computed from, literals included, unless it is
/// in `seen`, and adds it there.
void forEachConstantOp(const OpView &view, llvm::DenseSet<mlir::Operation *> &seen,
                       llvm::function_ref<void(mlir::Operation *)> visit);

} // namespace tac
