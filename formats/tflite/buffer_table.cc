#include "formats/tflite/buffer_table.h"

using namespace mlir;

namespace tac::tflite {

absl::StatusOr<uint32_t> BufferTable::add(Attribute value) {
  if (!value)
    return 0;
  if (const auto found = byAttribute.find(value); found != byAttribute.end())
    return found->second;
  TAC_ASSIGN_OR_RETURN(const ConstantBytes payload, bytesOfConstant(value, copies));
  if (payload.size == 0) {
    if (!emptyIndex)
      emptyIndex = addMetadata("");
    return *emptyIndex;
  }
  // Tensors of different types can share one resource.
  const auto [found, isNew] =
      byAddress.try_emplace({payload.pattern.data(), payload.size}, buffers.size());
  if (isNew)
    buffers.push_back(payload);
  return byAttribute[value] = found->second;
}

uint32_t BufferTable::addMetadata(StringRef bytes) {
  // Equal entries share one copy, so that they count as repeated data.
  buffers.push_back(ConstantBytes::of(metadataCopies.save(bytes)));
  return buffers.size() - 1;
}

} // namespace tac::tflite
