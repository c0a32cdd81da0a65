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
Results padToConcatenation(mlir::Operation *op, Replacement &make);
Results broadcastToTile(mlir::Operation *op, Replacement &make);
Results stridesToGathers(mlir::Operation *op, Replacement &make);

// gather_patterns.cc
Results flattenGatherIndices(mlir::Operation *op, Replacement &make);
Results updateSliceToSelect(mlir::Operation *op, Replacement &make);
Results gatherToSlices(mlir::Operation *op, Replacement &make);
Results gatherNdToGather(mlir::Operation *op, Replacement &make);
Results gatherToOneHot(mlir::Operation *op, Replacement &make);
Results gatherToEmbeddingLookup(mlir::Operation *op, Replacement &make);

// rank_patterns.cc
Results sliceToRank4(mlir::Operation *op, Replacement &make);
Results concatenationToRank4(mlir::Operation *op, Replacement &make);
Results padToRank4(mlir::Operation *op, Replacement &make);
Results equalizeRanks(mlir::Operation *op, Replacement &make);
Results reduceElementwiseRank(mlir::Operation *op, Replacement &make);
Results reduceSoftmaxRank(mlir::Operation *op, Replacement &make);
Results reduceTransposeRank(mlir::Operation *op, Replacement &make);
Results splitTranspose(mlir::Operation *op, Replacement &make);
Results reduceSliceRank(mlir::Operation *op, Replacement &make);
Results reduceConcatenationRank(mlir::Operation *op, Replacement &make);
Results reduceReshapeRank(mlir::Operation *op, Replacement &make);
Results elementwiseToRank4(mlir::Operation *op, Replacement &make);
Results mergeBatchAxis(mlir::Operation *op, Replacement &make);

// operand_patterns.cc
Results constantToTensor(mlir::Operation *op, Replacement &make);
Results copyRepeatedOperand(mlir::Operation *op, Replacement &make);
Results scalarsToVectors(mlir::Operation *op, Replacement &make);
Results expandPreluAlpha(mlir::Operation *op, Replacement &make);
Results tileSelectOperands(mlir::Operation *op, Replacement &make);
Results raiseRank(mlir::Operation *op, Replacement &make);

// arithmetic_patterns.cc
Results subToAdd(mlir::Operation *op, Replacement &make);
Results squaredDifferenceToSubAndMul(mlir::Operation *op, Replacement &make);
Results decompose(mlir::Operation *op, Replacement &make);
Results quantizedToFloat(mlir::Operation *op, Replacement &make);

// product_patterns.cc
Results fullyConnectedToConvolution(mlir::Operation *op, Replacement &make);
Results fullyConnectedToRank2(mlir::Operation *op, Replacement &make);
Results flattenFullyConnectedInput(mlir::Operation *op, Replacement &make);
Results fullyConnectedKeepDims(mlir::Operation *op, Replacement &make);
Results matmulAdjointsToTransposes(mlir::Operation *op, Replacement &make);
Results matmulToRank4(mlir::Operation *op, Replacement &make);
Results matmulConstantToMatrix(mlir::Operation *op, Replacement &make);
Results swapMatmulOperands(mlir::Operation *op, Replacement &make);

// layer_patterns.cc
Results addConvolutionBias(mlir::Operation *op, Replacement &make);
Results splitOffBias(mlir::Operation *op, Replacement &make);
Results splitOffActivation(mlir::Operation *op, Replacement &make);
Results widenInt4Weights(mlir::Operation *op, Replacement &make);
Results foldDequantize(mlir::Operation *op, Replacement &make);
Results repeatDepthwiseChannels(mlir::Operation *op, Replacement &make);
Results transposeConvToConvolution(mlir::Operation *op, Replacement &make);

// reduction_patterns.cc
Results floatMeanToAveragePool(mlir::Operation *op, Replacement &make);
Results quantizedMeanToAveragePool(mlir::Operation *op, Replacement &make);
Results requantizeAfterMean(mlir::Operation *op, Replacement &make);
Results keepReducedAxes(mlir::Operation *op, Replacement &make);
Results reduceOneAxisAtATime(mlir::Operation *op, Replacement &make);
Results mergeReducedAxes(mlir::Operation *op, Replacement &make);
Results plainCumsum(mlir::Operation *op, Replacement &make);

/// The reduction with `keep_dims`. Null if it has that already, or would round differently.
mlir::Value withAxesKept(mlir::Operation *op, Replacement &make);

/// The same elements in rank 4, for a static shape of a higher rank.
Shape flattenedShape(llvm::ArrayRef<int64_t> shape);

} // namespace tac::patterns
