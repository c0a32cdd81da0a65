#pragma once

// Sums and variances that are likely to overflow on a device that computes in fp16.

#include "partitioner/optimize/edit.h"

namespace tac::optimizer {

constexpr double largestHalf = 65504;

struct LargeSum {
  /// An estimate of the sum, or of its largest term.
  double magnitude = 0;
  /// Its terms are squares.
  bool isVariance = false;
  /// `rescaleSum` applies to it.
  bool canRescale = false;
};

/// Nothing unless `op` is a sum, or a mean of squares, that is likely to pass `largestHalf`.
/// Activations are taken to be about 1 where the constants before them say no more, and to reach
/// `maxActivation`.
std::optional<LargeSum> largeSumOf(mlir::Operation *op, double maxActivation = 1);

/// A sentence that warns of it, and says what to do.
std::string describeLargeSum(mlir::Operation *op, const LargeSum &sum, llvm::StringRef device);

/// Scales the terms down by a power of two, and undoes that where the value is small again: after
/// a square root, or in a constant factor.
bool rescaleSum(mlir::Operation *op, Edit &edit, double maxActivation);

} // namespace tac::optimizer
