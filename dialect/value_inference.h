#pragma once

// Follows the short lists of integers that a model computes from shapes, as in
// reshape(x, pack(shape(x)[0], -1)).

#include "dialect/op_view.h"

namespace tac {

/// Keeps sizes in 32 bits, so that a sum or product of two cannot overflow.
inline int64_t bounded(int64_t value) { return std::clamp<int64_t>(value, INT32_MIN, INT32_MAX); }

inline int64_t elementCount(const TensorFacts &tensor) {
  return static_cast<int64_t>(tensor.elements());
}

Shape broadcastShape(llvm::ArrayRef<int64_t> a, llvm::ArrayRef<int64_t> b);

/// The values of a short integer tensor; empty if they are not known.
Shape valuesOf(const TensorFacts &tensor);

struct Span {
  int64_t first;
  int64_t stride;
  int64_t length;
  bool dropsAxis;
};

/// What a strided slice takes along each axis of its input.
std::optional<llvm::SmallVector<Span, 4>> spansOf(const OpView &op);

/// The values of the op's result, where it is a short list computed from shapes. Else empty.
Shape inferContents(const OpView &op);

} // namespace tac
