#pragma once

// Propagates the sizes of inputs through a dynamic model, to compute costs. The module is not
// changed.

#include "dialect/value_inference.h"

namespace tac {

/// The shape of one result, where it follows from the operands.
std::optional<Shape> inferShape(const OpView &op, size_t result);

} // namespace tac
