#pragma once

#include "formats/tflite/schema.h"
#include "formats/tflite/tensor_spec.h"
#include "support/status.h"

namespace tac::tflite {

/// Writes the table of one tensor: its shape, type, quantization and sparsity.
class TensorEncoder {
public:
  /// The index of the tensor that a field of quantization details refers to, if it refers to one.
  using IndexOf = llvm::function_ref<std::optional<int32_t>(mlir::Attribute)>;

  TensorEncoder(flatbuffers::FlatBufferBuilder &builder, IndexOf indexOf)
      : builder(builder), indexOf(indexOf) {}

  absl::StatusOr<flatbuffers::Offset<wire::Tensor>>
  write(const TensorSpec &spec, flatbuffers::Offset<flatbuffers::String> name, uint32_t buffer);

private:
  absl::StatusOr<flatbuffers::Offset<wire::QuantizationParameters>>
  writeQuantization(const TensorSpec &spec);
  absl::StatusOr<std::pair<wire::QuantizationDetails, flatbuffers::uoffset_t>>
  writeDetails(mlir::DictionaryAttr details) const;

  flatbuffers::FlatBufferBuilder &builder;
  IndexOf indexOf;
  flatbuffers::Offset<wire::QuantizationParameters> noQuantization;
};

} // namespace tac::tflite
