#pragma once

#include <mlir/IR/Value.h>

#include <cmath>

namespace tac::optimizer {

/// Bounds that hold for every element of a tensor, whatever the model's inputs are.
struct Interval {
  double magnitude() const { return std::max(-low, high); }

  double low = -HUGE_VAL;
  double high = HUGE_VAL;
};

/// From the tensor's type and the few ops before it.
Interval boundsOf(mlir::Value value);

} // namespace tac::optimizer
