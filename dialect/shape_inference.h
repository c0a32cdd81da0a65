#pragma once

// Propagates the sizes of inputs through a dynamic model. The module is not changed.

#include "dialect/value_inference.h"

namespace tac {

/// The shape of one result by the rule that the op declares. Nothing if it has none.
std::optional<Shape> shapeByRule(const OpView &op, size_t result);

/// The shape of one result, where it follows from the operands. It may be a guess.
std::optional<Shape> inferShape(const OpView &op, size_t result);

} // namespace tac
