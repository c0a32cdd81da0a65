#pragma once

// The optimizer's simplifications and fusions. Each is given an editable op, and returns whether it
// has described an edit. simplifier.cc names them, and docs/optimizing.md says what each does.

#include "partitioner/optimize/edit.h"

namespace tac::optimizer {

// folding_patterns.cc
bool foldConstants(mlir::Operation *op, Edit &edit);

// cleanup_patterns.cc
bool removeIdentity(mlir::Operation *op, Edit &edit);
bool mergeConversions(mlir::Operation *op, Edit &edit);
bool dropBroadcast(mlir::Operation *op, Edit &edit);
bool narrowIntegers(mlir::Operation *op, Edit &edit);

// layout_chains.cc
bool mergeLayoutOps(mlir::Operation *op, Edit &edit);
bool absorbReshape(mlir::Operation *op, Edit &edit);
/// A static reshape, squeeze or expand_dims.
bool isReshape(mlir::Operation *op);
/// Nothing unless the op is a static transpose with a literal permutation.
std::optional<Shape> permutationOf(mlir::Operation *op);

// layout_regions.cc
bool sinkTranspose(mlir::Operation *op, Edit &edit);
bool sinkReshape(mlir::Operation *op, Edit &edit);

// layer_fusion.cc
bool fuseScaleAndBias(mlir::Operation *op, Edit &edit);

// window_patterns.cc
bool fusePad(mlir::Operation *op, Edit &edit);
bool useSpaceToDepth(mlir::Operation *op, Edit &edit);
/// The only ops that `useSpaceToDepth` applies to.
bool isStridedOnFewChannels(mlir::Operation *op);

// activation_fusion.cc
bool fuseActivation(mlir::Operation *op, Edit &edit);
bool fuseGelu(mlir::Operation *op, Edit &edit);
bool fuseHardSwish(mlir::Operation *op, Edit &edit);

} // namespace tac::optimizer
