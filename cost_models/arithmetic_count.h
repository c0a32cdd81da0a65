#pragma once

#include "dialect/op_view.h"

namespace tac {

/// The multiplications and additions of an op as TensorFlow's converter counts them, at the shapes
/// that costs are computed for. Nothing for the op types that the converter does not count.
std::optional<double> arithmeticCount(const OpView &op);

/// All of the op's tensors have static shapes.
bool hasStaticShapes(const OpView &op);

} // namespace tac
