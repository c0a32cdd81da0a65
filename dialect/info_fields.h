#pragma once

// What a model's file says beyond ops and types is kept in dictionaries, one for each tensor and
// each op. These are the entries that code outside formats/ uses. A format may add its own.

#include "dialect/attributes.h"

namespace tac {

/// The key of a dictionary's entry, with the kind of attribute that it holds.
template <typename AttrT>
struct Field {
  // NOLINTNEXTLINE(misc-explicit-constructor): a field is accepted wherever a key is.
  constexpr operator llvm::StringRef() const { return key; }

  llvm::StringLiteral key;
};

/// An entry that matters only by being there.
using Flag = Field<mlir::Attribute>;

/// Null if the dictionary is null, or if the entry is missing or of another kind.
template <typename AttrT>
AttrT entry(mlir::DictionaryAttr dictionary, Field<AttrT> field) {
  return entry<AttrT>(dictionary, field.key);
}

/// Of the dictionary that `tensorInfo` returns.
namespace tensor_field {
constexpr Field<mlir::StringAttr> name{"name"};
/// The tensor's position in its subgraph of the file.
constexpr Field<mlir::IntegerAttr> index{"index"};
/// For a tensor with dynamic dimensions, the sizes that the file gives it to start with.
constexpr Field<mlir::DenseI32ArrayAttr> shape{"shape"};
/// Only where it does not follow from the type.
constexpr Field<mlir::DenseI32ArrayAttr> shapeSignature{"shape_signature"};
/// The parameters that the tensor's type cannot hold.
constexpr Field<mlir::DictionaryAttr> quantization{"quantization"};
constexpr Flag isVariable{"is_variable"};
} // namespace tensor_field

/// Of `tensor_field::quantization`.
namespace quantization_field {
constexpr Field<mlir::DenseF32ArrayAttr> scale{"scale"};
/// Blockwise or custom quantization.
constexpr Field<mlir::DictionaryAttr> details{"details"};
} // namespace quantization_field

/// Of the dictionary that `operatorInfo` returns.
namespace operator_field {
constexpr Field<mlir::IntegerAttr> version{"version"};
/// The op has options that this tool does not interpret, so it must stay as it is, on the host.
constexpr Flag hasUnknownFields{"has_unknown_fields"};
/// The options for which the op has no attribute.
constexpr Field<mlir::DictionaryAttr> options{"options"};
/// The kind of those options, where it is not the usual one for the op.
constexpr Field<mlir::StringAttr> optionsTable{"options_table"};
} // namespace operator_field

/// What the model's file says about an op beyond its attributes. May be null.
inline mlir::DictionaryAttr operatorInfo(mlir::Operation *op) {
  return op->getAttrOfType<mlir::DictionaryAttr>(attr::operatorInfo);
}

} // namespace tac
