#pragma once

// An op of another dialect is costed, and checked against a device's rules, as the `tfl` ops that
// it amounts to. foreign_ops.td declares which those are.

#include "dialect/call_graph.h"
#include "dialect/op_view.h"

namespace tac::foreign {

/// What a decomposition may need to know about the rest of the module.
struct ModuleContext {
  const CallGraph &calls;
  /// Those of the ops that come before.
  const llvm::DenseMap<mlir::Operation *, const Decomposition *> &decompositions;
};

/// For an op of which `hasDecomposition` holds. The result points into `op`'s tensors.
Decomposition decompose(const OpView &op, const ModuleContext &context);

} // namespace tac::foreign
