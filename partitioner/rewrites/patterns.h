#pragma once

// The rewrites of proto/tac/v1/rewrite.proto. Each is given an op of a type that the catalogue
// lists for it, whose tensors are ranked and not empty. It returns what stands for the op's
// results, or nothing if it does not apply.

#include "partitioner/rewrites/replacement.h"

namespace tac::patterns {

using Results = llvm::SmallVector<mlir::Value, 1>;

// movement_patterns.cc
Results packToConcatenation(mlir::Operation *op, Replacement &make);
Results unpackToSlices(mlir::Operation *op, Replacement &make);
Results splitToSlices(mlir::Operation *op, Replacement &make);
Results stridedSliceToSlice(mlir::Operation *op, Replacement &make);
Results toReshape(mlir::Operation *op, Replacement &make);
Results flattenGatherIndices(mlir::Operation *op, Replacement &make);

// rank_patterns.cc
Results sliceToRank4(mlir::Operation *op, Replacement &make);
Results concatenationToRank4(mlir::Operation *op, Replacement &make);
Results padToRank4(mlir::Operation *op, Replacement &make);
Results equalizeRanks(mlir::Operation *op, Replacement &make);
Results reduceElementwiseRank(mlir::Operation *op, Replacement &make);
Results reduceSoftmaxRank(mlir::Operation *op, Replacement &make);
Results reduceTransposeRank(mlir::Operation *op, Replacement &make);
Results reduceSliceRank(mlir::Operation *op, Replacement &make);
Results reduceConcatenationRank(mlir::Operation *op, Replacement &make);
Results reduceReshapeRank(mlir::Operation *op, Replacement &make);

// arithmetic_patterns.cc
Results subToAdd(mlir::Operation *op, Replacement &make);
Results squaredDifferenceToSubAndMul(mlir::Operation *op, Replacement &make);
Results addConvolutionBias(mlir::Operation *op, Replacement &make);
Results fullyConnectedToConvolution(mlir::Operation *op, Replacement &make);
Results fullyConnectedToRank2(mlir::Operation *op, Replacement &make);
Results floatMeanToAveragePool(mlir::Operation *op, Replacement &make);
Results quantizedMeanToAveragePool(mlir::Operation *op, Replacement &make);
Results requantizeAfterMean(mlir::Operation *op, Replacement &make);
Results quantizedToFloat(mlir::Operation *op, Replacement &make);

/// The same elements in rank 4, for a static shape of a higher rank.
Shape flattenedShape(llvm::ArrayRef<int64_t> shape);

} // namespace tac::patterns
