#pragma once

#include "dialect/op_view.h"

namespace tac {

/// The number format in which an op or a partition computes.
enum class InferenceType : std::uint8_t { Float, Hybrid, Int8, Uint8, Int16 };

/// As `tac.inference_type` and plans spell it, such as "QUANTIZED_INT8".
llvm::StringRef nameOf(InferenceType type);

/// By the op's operands. `Hybrid` is float data with integer weights.
InferenceType inferenceTypeOf(const OpView &op);

} // namespace tac
