#pragma once

// Turns shapes that a model computes at run time into constants.

#include "partitioner/optimize/workspace.h"
#include "partitioner/problem/input_shapes.h"

namespace tac::optimizer {

/// Gives dynamic inputs the types that have these shapes. Returns a sentence for each one changed.
std::vector<std::string> fixInputShapes(const InputShapes &shapes);

/// Gives the op's results static types where those follow from its operands, which must have been
/// through this already, and trusts the op's shapes if they no longer depend on data. Returns
/// whether the op changed. A function's results keep their types unless `mayChangeResults`.
bool makeShapesStatic(mlir::Operation *op, Workspace &workspace, bool mayChangeResults);

} // namespace tac::optimizer
