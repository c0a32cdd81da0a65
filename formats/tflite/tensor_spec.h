#pragma once

#include "formats/tflite/fields.h"

namespace tac::tflite {

/// One tensor of a file, in MLIR's terms.
struct TensorSpec {
  /// From a dictionary that `detached` made. The type is null if `attribute` is something else.
  static TensorSpec fromDetached(mlir::Attribute attribute) {
    auto fields = llvm::dyn_cast_if_present<mlir::DictionaryAttr>(attribute);
    auto type = entry<mlir::TypeAttr>(fields, "type");
    return {.type = type ? type.getValue() : nullptr,
            .info = entry<mlir::DictionaryAttr>(fields, "info"),
            .value = entry(fields, "value"),
            .sparsity = entry<tfl::SparsityAttr>(fields, "sparsity"),
            .isVariable = entry(fields, "is_variable") != nullptr};
  }

  /// The tensor as an attribute, for one that is not a value of the graph: an intermediate, a table
  /// of block scales, or one that nothing uses.
  mlir::DictionaryAttr detached() const {
    mlir::NamedAttrList fields;
    fields.append("info", info);
    fields.append("type", mlir::TypeAttr::get(type));
    if (value)
      fields.append("value", value);
    if (sparsity)
      fields.append("sparsity", sparsity);
    if (isVariable)
      fields.append("is_variable", mlir::UnitAttr::get(type.getContext()));
    return fields.getDictionary(type.getContext());
  }

  mlir::Type type;
  /// What the type does not say. Null for a tensor that came from no file.
  mlir::DictionaryAttr info;
  /// The data; of a sparse tensor, the values that are stored. Null if there is none.
  mlir::Attribute value;
  tfl::SparsityAttr sparsity;
  bool isVariable = false;
};

/// The fields of quantization details that hold the index of a tensor.
constexpr std::array<llvm::StringLiteral, 2> tensorFieldsOfDetails = {"scales", "zero_points"};

/// The attributes that hold the types of an LSTM's intermediate tensors, in the file's order.
constexpr std::array<llvm::StringLiteral, 5> lstmIntermediates = {
    "input_to_input_intermediate", "input_to_forget_intermediate", "input_to_cell_intermediate",
    "input_to_output_intermediate", "effective_hidden_scale_intermediate"};

/// How many values a sparse tensor stores; nothing if its dimensions contradict each other.
inline std::optional<int64_t> storedValueCount(tfl::SparsityAttr sparsity) {
  int64_t count = 1;
  for (const tfl::DimensionMetadataAttr dimension : sparsity.getDimMetadata()) {
    if (dimension.getFormat() == tfl::DimensionFormat::DENSE) {
      if (dimension.getDenseSize() < 0 ||
          llvm::MulOverflow<int64_t>(count, dimension.getDenseSize(), count) != 0)
        return std::nullopt;
      continue;
    }
    const llvm::ArrayRef<int32_t> segments = dimension.getSegments();
    if (segments.empty() || std::cmp_not_equal(segments.size() - 1, count) ||
        segments.front() < 0 || !llvm::is_sorted(segments) ||
        std::cmp_not_equal(segments.back(), dimension.getIndices().size()))
      return std::nullopt;
    count = segments.back();
  }
  return count;
}

} // namespace tac::tflite
