#include "dialect/inference_type.h"

namespace tac {

llvm::StringRef nameOf(InferenceType type) {
  constexpr std::array names = {"FLOAT", "HYBRID", "QUANTIZED_INT8", "QUANTIZED_UINT8",
                                "QUANTIZED_INT16"};
  return names[static_cast<size_t>(type)];
}

InferenceType inferenceTypeOf(const OpView &op) {
  // ONNX's quantized ops have their scales, which are floats, among their operands.
  if (op.decomposition && op.decomposition->kind != Decomposition::Kind::Body &&
      !op.decomposition->parts.empty() && llvm::StringRef(op.type).starts_with("onnx."))
    return inferenceTypeOf(op.decomposition->parts.front());
  bool hasFloat = false;
  const ElementType *narrow = nullptr;
  for (const TensorFacts *input : op.inputs) {
    const ElementType &element = input->element;
    hasFloat |= element.isFloat();
    // Wider integers are indices and biases. Of several narrow ones, the activation is widest.
    if (element.isInteger() && element.bits <= 16 && (!narrow || element.bits > narrow->bits))
      narrow = &element;
  }
  if (!narrow)
    return InferenceType::Float;
  if (hasFloat)
    return InferenceType::Hybrid;
  if (narrow->bits == 16)
    return InferenceType::Int16;
  return narrow->kind == ElementType::Kind::Signed ? InferenceType::Int8 : InferenceType::Uint8;
}

} // namespace tac
