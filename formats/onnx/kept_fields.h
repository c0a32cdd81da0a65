#pragma once

// The fields of a message that the IR has no form for. They are kept as bytes, and written back
// among those that it has.

#include "dialect/info_fields.h"
#include "formats/common/constant_reader.h"
#include "formats/onnx/schema.h"
#include "formats/onnx/wire.h"

namespace tac::onnx {

/// The entries of the dictionaries that describe a model, a graph, a node, an attribute or a
/// tensor.
namespace info {
/// What `keepFields` returns.
constexpr Field<mlir::ArrayAttr> fields{"fields"};
constexpr Field<mlir::StringAttr> name{"name"};
/// Of a model.
constexpr Field<mlir::ArrayAttr> externalFiles{"external_files"};
/// Of a graph: its number in the model. Of an initializer: that of its graph.
constexpr Field<mlir::IntegerAttr> graphNumber{"graph_number"};
/// Of a node, where the op's name does not give them.
constexpr Field<mlir::StringAttr> domain{"domain"};
constexpr Field<mlir::StringAttr> type{"type"};
/// Of a node: its attributes in order, unless the op's own say it all.
constexpr Field<mlir::ArrayAttr> attributes{"attributes"};
/// Of an attribute: the op's region that is its graph, and the info of that graph.
constexpr Field<mlir::IntegerAttr> region{"region"};
constexpr Field<mlir::DictionaryAttr> graph{"graph"};
/// Of an attribute: the info of its tensor.
constexpr Field<mlir::DictionaryAttr> tensor{"tensor"};
/// Of an attribute or an initializer: all of it is in `fields`.
constexpr Flag isOpaque{"opaque"};
constexpr Flag isSparse{"sparse"};
/// Of a tensor: the field that holds its data, unless that is `raw_data`.
constexpr Field<mlir::IntegerAttr> dataField{"data_field"};
} // namespace info

/// On a function: the info of its graph.
constexpr llvm::StringLiteral graphAttribute = "onnx.graph";

/// Adds `info::fields` for those that `isInterpreted` refuses, if there are any. Large ones point
/// into `message`.
void keepFields(llvm::StringRef message, llvm::function_ref<bool(const WireField &)> isInterpreted,
                ConstantReader &constants, mlir::NamedAttrList &described);

/// `described` may be null. Fails if the IR was edited and they are no longer fields.
absl::Status forEachKeptField(mlir::DictionaryAttr described,
                              llvm::function_ref<void(const WireField &)> visit);

inline absl::Status addKeptFields(mlir::DictionaryAttr described, Message &message) {
  return forEachKeptField(described, [&](const WireField &field) { message.add(field); });
}

/// An entry of the metadata of a model or a node.
inline Message entryOf(llvm::StringRef key, llvm::StringRef value, llvm::BumpPtrAllocator &arena) {
  Message entry(arena);
  entry.addBytes(field::entry::Key, key);
  entry.addBytes(field::entry::Value, value);
  return entry;
}

} // namespace tac::onnx
