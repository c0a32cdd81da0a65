#pragma once

// Carries the sizes of inputs through a dynamic model, for pricing. The module is not changed.

#include "dialect/op_view.h"

namespace tac {

/// The values of a short integer tensor; empty if they are not known.
Shape valuesOf(const TensorFacts &tensor);

Shape broadcastShape(llvm::ArrayRef<int64_t> a, llvm::ArrayRef<int64_t> b);

/// The shape of one result, where it follows from the operands.
std::optional<Shape> inferShape(const OpView &op, size_t result);

/// The values of the op's result, where it is a short list computed from shapes. Else empty.
Shape inferContents(const OpView &op);

} // namespace tac
